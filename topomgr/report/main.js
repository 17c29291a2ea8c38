// Puts the page together, and keeps it in step with the selected ranks.

function describePath(title, path, exact) {
  if (path === null) return panel(title, note("No route joins these ranks."));
  const rows = path.steps.map(({kind, from, to, axis = "", medium = "", bandwidth = 0}) =>
    [kind, from, to, axis, medium, bandwidth > 0 ? withUnit(bandwidth, "B/s") : ""]);
  const insideHops = path.steps.filter(({kind}) => kind === "die").length;
  const header = rows.length > 0 ? ["Step", "From", "To", "Axis", "Medium", "Bandwidth"] : [];
  const steps = html("table", {}, ...tableRows(header, rows));
  const noSteps = note("These ranks share a core, or a node whose inside is not known (--node-layout).");
  const caveat = note("This job has too many routes for one page, so this is a shortest route. " +
                      "topomgr path gives the one that the machine takes.");
  return panel(`${title}: ${counted(path.links.length, "hop")}, ${counted(insideHops, "inside hop")}`,
               html("div", {class: "scroll"}, steps), rows.length === 0 ? noSteps : exact ? "" : caveat);
}

function showHeader({machine, job, placements}) {
  const shape = machine.axes.map(({extent}) => extent).join("×");
  document.title = byId("title").textContent =
    `${counted(placements[0].slots.length, "rank")} on ${machine.kind} ${shape}`;
  byId("subtitle").textContent = `The job has ${count(job.nodes.length)} of ` +
    `${counted(machine.names.length - machine.routers, "node")}. Made by topomgr; times are predictions.`;
  const [across, down, ...others] = machine.axes.map(({name}) => name);
  byId("map-note").textContent = {
    grid: `${across} runs across${down ? ` and ${down} down` : ""}. Each stub is a link that leaves its router` +
          (others.length > 0 ? `; slanted ones run along ${others.join(", ")}.` : "."),
    tree: "Switches stand in layers above their nodes. A line has the colour of its busier direction.",
    groups: "Each block is a group of routers. A line has the colour of its busier direction.",
  }[machine.style];
}

async function main() {
  const data = await loadData();
  const {machine, job, placements} = data;
  for (const placement of placements) {
    const busy = placement.loads.map((bytes, link) => bytes && bytes / machine.linkKinds[machine.linkKind[link]].payload);
    const hottest = [...busy.keys()].filter((link) => busy[link] > 0).sort((a, b) => busy[b] - busy[a]);
    Object.assign(placement, {busy, hottest});
  }
  const ranks = placements[0].slots.length;
  const inputs = [byId("from"), byId("to")];
  const paths = new Paths(data);
  let picks = 0;
  const maps = new MachineMaps(data, (index, node) => {
    const rank = placements[index].slots.findIndex((slot) => job.nodeOfSlot[slot] === node);
    if (rank < 0) return;
    inputs[picks++ % 2].value = rank;
    update();
  });

  function update() {
    const [from, to] = inputs.map((input) => input.valueAsNumber);
    if (![from, to].every((rank) => Number.isInteger(rank) && rank >= 0 && rank < ranks)) {
      byId("paths").replaceChildren(note(`Ranks run from 0 to ${ranks - 1}.`));
      return;
    }
    byId("paths").replaceChildren(...placements.map(({title, slots}, index) => {
      const path = paths.between(slots[from], slots[to]);
      maps.highlight(index, path?.links ?? [], [from, to].map((rank) => job.nodeOfSlot[slots[rank]]));
      return describePath(title, path, data.routes.method !== "search");
    }));
    byId("nodes").replaceChildren(...placements.map((placement) => describeNode(job, placement, from)));
  }

  function select(from, to) {
    [inputs[0].value, inputs[1].value] = [from, to];
    update();
  }

  inputs.forEach((input) => Object.assign(input, {max: ranks - 1, oninput: update}));
  document.body.classList.toggle("silent", largest(placements[0].bytesByHops) === 0);
  byId("load-scale").style.background = `linear-gradient(to right, ${HEAT.map((stop) => `rgb(${stop})`)})`;
  byId("load-top").textContent = withUnit(maps.top, "s");
  showHeader(data);
  showSummary(data, select);
  showHistogram(data);
  showHottest(data);
  showMatrices(data);
  showAssumptions(data);
  select(...(placements[0].bottleneck?.messages[0] ?? [0, ranks - 1]));
  maps.reset();
}

main();
