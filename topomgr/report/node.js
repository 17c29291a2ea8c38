// One node: its dies side by side, with their links above, and their cores and devices below.

function describeNode(job, placement, selected) {
  const node = job.nodeOfSlot[placement.slots[selected]];
  const inside = job.insides[job.insideOf[node]];
  const ranks = [...placement.slots.keys()].filter((rank) => job.nodeOfSlot[placement.slots[rank]] === node);
  const title = `${placement.title}: host ${job.hosts[node]}`;
  if (!inside) {
    const listed = ranks.slice(0, 256).join(", ") + (ranks.length > 256 ? ", …" : "");
    return panel(title, html("p", {}, `Its ranks: ${listed}`), note("Give --node-layout to see its cores and devices."));
  }
  const placeOf = (rank) => inside.places[job.placeOfSlot[placement.slots[rank]]];
  const caption = `${inside.name}. Each core shows its rank; arcs are ${inside.medium} links between dies.`;
  return panel(title, drawNode(inside, ranks, placeOf, selected), note(caption));
}

function drawNode(inside, ranks, placeOf, selected) {
  const [cellWidth, cellHeight, gap] = [44, 20, 12];
  const coresOf = inside.dies.map((_, die) => [...inside.cores.keys()].filter((core) => inside.cores[core].die === die));
  const most = largest(coresOf.map((cores) => cores.length));
  const columns = Math.max(3, Math.min(most, 8, Math.floor(14 / inside.dies.length)));
  const dieWidth = columns * cellWidth + 8;
  const dieHeight = Math.ceil(most / columns) * cellHeight + 26;
  const left = (die) => 1 + die * (dieWidth + gap);
  const top = inside.dieLinks.length > 0 ? 56 : 1;
  const picture = svg("svg", {role: "img"});
  const box = (x, y, width, height, fill, text, ink, hint) => picture.append(svg("g", {},
    svg("title", {}, hint),
    svg("rect", {x, y, width, height, fill, rx: 3, stroke: "#8c959f", "stroke-width": 0.6}),
    svg("text", {x: x + width / 2, y: y + 13, fill: ink, "text-anchor": "middle"}, text)));

  for (const {a, b, bandwidth} of inside.dieLinks) {
    const [x0, x1] = [left(a) + dieWidth / 2, left(b) + dieWidth / 2];
    const rise = 20 + 85 * Math.abs(a - b) / inside.dies.length;
    picture.append(svg("path", {d: `M${x0} ${top} Q${(x0 + x1) / 2} ${top - rise} ${x1} ${top}`, fill: "none",
                                stroke: "#59636e", "stroke-width": Math.min(4, 0.6 + bandwidth / 8e9)},
                       svg("title", {}, bandwidth > 0 ? withUnit(bandwidth, "B/s") : "bandwidth unknown")));
  }
  inside.dies.forEach(({package: socket, numa}, die) => {
    box(left(die), top, dieWidth, dieHeight, "#f6f8fa", `die ${die}, package ${socket}`, "#1c2127", `NUMA node ${numa}`);
    coresOf[die].forEach((core, index) => {
      const here = ranks.filter((rank) => placeOf(rank).cores.includes(core));
      const chosen = here.includes(selected);
      box(left(die) + 4 + index % columns * cellWidth, top + 22 + Math.floor(index / columns) * cellHeight,
          cellWidth - 2, cellHeight - 2, chosen ? COLOURS.job : here.length > 0 ? "#cfe6f5" : "#fff",
          `${chosen ? selected : here[0] ?? ""}${here.length > 1 ? "+" : ""}`, chosen ? "#fff" : "#1c2127",
          `CPUs ${inside.cores[core].cpus}; ranks ${here.join(", ") || "none"}`);
    });
  });

  const listsNic = inside.devices.some(({kind}) => kind === "nic");
  const devices = [...inside.devices, ...(listsNic ? [] : [{name: "NIC", kind: "nic", die: inside.nicDie, model: ""}])];
  const stacked = inside.dies.map(() => 0);
  devices.forEach(({name, kind, die, model}, index) => {
    const column = Math.max(0, die);
    const y = top + dieHeight + 8 + 26 * stacked[column]++;
    const users = ranks.filter((rank) => placeOf(rank).devices.includes(index));
    const stem = `M${left(column) + 6} ${top + dieHeight} V${y + 9} h8`;
    if (die >= 0) picture.append(svg("path", {d: stem, fill: "none", stroke: "#59636e"}));
    const usedBy = users.length > 0 ? `: rank ${users[0]}${users.length > 1 ? ` +${users.length - 1}` : ""}` : "";
    box(left(column) + 14, y, dieWidth - 14, 18, kind === "nic" ? "#f5d48c" : "#b5e3d4",
        name + (die < 0 ? " (die unknown)" : usedBy), "#1c2127", `${model}; ranks ${users.join(", ") || "none"}`);
  });
  const [width, height] = [left(inside.dies.length) - gap + 1, top + dieHeight + 4 + 26 * largest(stacked)];
  return fill(picture, {width, height, viewBox: `0 0 ${width} ${height}`}, []);
}
