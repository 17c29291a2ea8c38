// What both kinds of map share. A *cell* is a switch, or several that open on demand.

const labelWidth = (label) => 7.2 * label.length + 8;

class MachineMap {
  constructor(focus, container) {
    Object.assign(this, {focus, hardware: focus.hardware, container, width: container.clientWidth});
    const {
      bottleneck,
      choice: {resource},
    } = focus;
    this.marks = present([
      bottleneck !== undefined && {resource: bottleneck, label: focus.bottleneckLabel, colour: COLOURS.ink},
      resource !== undefined &&
        resource !== bottleneck && {resource, label: "chosen", colour: COLOURS.chosen},
    ]);
  }

  // Gives each cell the heat of what is busiest in it. Returns the links that leave cells, one for each key:
  // the busiest, or a marked one.
  gather(cells, keyOf) {
    const {
      focus,
      hardware: {links, linkCount, hostsOn},
    } = this;
    this.cellOf = new Array(hostsOn.length);
    for (const cell of cells) {
      Object.assign(cell, {heat: 0, hasHosts: false, isInvolved: false});
      for (const at of cell.switches) {
        this.cellOf[at] = cell;
        cell.hasHosts ||= hostsOn[at].size > 0;
        cell.isInvolved ||= focus.involved.has(at);
        hostsOn[at].forEach((host) => {
          cell.heat = Math.max(cell.heat, focus.heatOfHost(host));
        });
      }
    }
    const edges = new Map();
    for (let link = 0; link < linkCount; ++link) {
      if (links.from[link] < 0 || links.to[link] < 0) continue;
      const from = this.cellOf[links.from[link]],
        to = this.cellOf[links.to[link]];
      const heat = focus.heatOf(link),
        isTraced = focus.own?.[link] > 0;
      if (!from || (heat === 0 && !isTraced && link !== focus.choice.resource)) continue;
      if (from === to) {
        from.heat = Math.max(from.heat, heat);
        continue;
      }
      const key = keyOf(link, from, to);
      const edge = edges.get(key) ?? edges.set(key, {heat: -1, links: []}).get(key);
      if (heat > edge.heat || (heat === edge.heat && link === focus.bottleneck))
        Object.assign(edge, {link, heat, from, to});
      edge.isTraced ||= isTraced;
      if (this.marks.some(({resource}) => resource === link)) edge.links.push(link);
    }
    return [...edges.values()].sort((a, b) => a.heat - b.heat);
  }

  // Each mark that can be seen, with the edge that stands for its resource or else the cell that holds it.
  placeMarks(edges) {
    return this.marks
      .map((mark) => ({
        ...mark,
        edge: edges.find(({links}) => links.includes(mark.resource)),
        cell: this.cellOf[this.hardware.switchesOf(mark.resource)[0]],
      }))
      .filter(({cell}) => cell);
  }

  cellControl({switches, title}) {
    const chosen = this.focus.choice.switches;
    return {
      tabindex: -1,
      "data-cell": true,
      "aria-label": title,
      ...this.focus.control(
        `cell ${switches[0]} ${switches.length} ${title}`,
        {choice: {switches, title}},
        chosen?.length === switches.length && chosen[0] === switches[0],
      ),
    };
  }

  // The keyboard reaches a link through its switch. A traced link keeps its colour, inside a casing.
  drawEdge({link, heat, isTraced, links}, d, width) {
    const stroke = (colour, width) => svg("path", {d, fill: "none", stroke: colour, "stroke-width": width});
    return svg(
      "g",
      {
        role: "button",
        "aria-label": this.hardware.name(link),
        "data-traced": isTraced,
        ...this.focus.control(`edge ${link}`, {choice: {resource: link}}),
      },
      stroke(isTraced ? COLOURS.trace : links.length > 0 ? "#fff" : "transparent", width + 4),
      stroke(heatColour(heat), width),
    );
  }

  // A ring round a place, tied to a label that keeps within `room` pixels from the left.
  drawMark({label, colour}, [x, y], radius, [labelX, labelY], room) {
    const width = labelWidth(label);
    const middle = Math.max(width / 2, Math.min(room - width / 2, labelX));
    const distance = Math.hypot(middle - x, labelY - y);
    const [rimX, rimY] = [x + ((middle - x) * radius) / distance, y + ((labelY - y) * radius) / distance];
    return svg(
      "g",
      {class: "mark", "data-mark": label},
      svg("circle", {cx: x, cy: y, r: radius, fill: "none", stroke: "#fff", "stroke-width": 4.5}),
      svg("circle", {cx: x, cy: y, r: radius, fill: "none", stroke: colour, "stroke-width": 2.5}),
      svg("path", {d: `M${rimX} ${rimY}L${middle} ${labelY}`, stroke: colour}),
      svg("rect", {x: middle - width / 2, y: labelY - 8, width, height: 16, rx: 3, fill: colour}),
      svg("text", {x: middle, y: labelY + 4, "text-anchor": "middle"}, label),
    );
  }
}

// Arrow keys go to the nearest cell that way, and Enter or the space bar chooses it.
function steerMap(event) {
  const here = event.target.closest("[data-cell]");
  const way = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
  if (!here || !(way || event.key === "Enter" || event.key === " ")) return;
  event.preventDefault();
  if (!way) {
    here.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    return;
  }
  const start = here.getBoundingClientRect();
  const gap = (box, low, high, sign) => (sign > 0 ? box[low] - start[high] : start[low] - box[high]);
  let [best, least] = [here, Infinity];
  for (const cell of event.currentTarget.querySelectorAll("[data-cell]")) {
    const box = cell.getBoundingClientRect();
    const [main, cross] = way[0]
      ? [
          ["left", "right"],
          ["top", "bottom"],
        ]
      : [
          ["top", "bottom"],
          ["left", "right"],
        ];
    const along = gap(box, ...main, way[0] + way[1]);
    const aside = Math.max(0, gap(box, ...cross, 1) + 2, gap(box, ...cross, -1) + 2);
    if (along > -2 && along + 3 * aside < least) [best, least] = [cell, along + 3 * aside];
  }
  [here.tabIndex, best.tabIndex] = [-1, 0];
  best.focus();
}

function showMap(focus) {
  const drawing = html("div", {class: "drawing", role: "group", "aria-label": "Map of the switches"});
  drawing.addEventListener("keydown", steerMap);
  const gradient = `linear-gradient(to right, ${HEAT.map((stop) => `rgb(${stop})`)})`;
  show(
    "map",
    html("h2", {}, `Where${focus.top > 0 ? " the time goes" : " the job is"}${focus.scope}`),
    html(
      "div",
      {class: "legend"},
      focus.top > 0 &&
        figure(
          "busy for 0 ",
          html("i", {class: "scale", style: {background: gradient}}),
          ` ${inSeconds(focus.top)}`,
        ),
      figure(
        swatch(COLOURS.trace),
        focus.choice.resource === undefined
          ? "the chosen ranks and their routes"
          : "its users and their routes",
      ),
    ),
    drawing,
  );
  const caption = new (focus.hardware.isGrid ? GridMap : LayerMap)(focus, drawing).draw();
  byId("map").append(note(caption, " Click to choose or open, or use the arrow keys and Enter."));
  // On a narrow screen, what is chosen here is described further up.
  if (focus.isFromMap) {
    byId("map").append(
      html("button", {id: "to-details", type: "button", onclick: revealDetails}, `↑ ${focus.title}`),
    );
  }
  const cells = [...drawing.querySelectorAll("[data-cell]")];
  (cells.find((cell) => cell.getAttribute("aria-pressed") === "true") ?? cells[0]).tabIndex = 0;
}
