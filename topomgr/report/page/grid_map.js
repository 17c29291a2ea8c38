// A torus or mesh as planes side by side. One too large for that is drawn in blocks, with the open block
// below.

class GridMap extends MachineMap {
  static LEAST_PITCH = 27;
  static MOST_PITCH = 60;
  static MARGIN = {left: 34, top: 38, right: 10};

  draw() {
    const {axes, switches} = this.hardware;
    // Routers are numbered with the first axis fastest.
    let stride = 1;
    this.hardware.coordinates ??= axes.map(({extent}) => {
      const along = Int32Array.from(switches.id, (id) => Math.floor(id / stride) % extent);
      stride *= extent;
      return along;
    });
    this.at = this.hardware.coordinates;
    for (let cell = {switches: range(switches.id.length)}; cell;) cell = this.drawLevel(cell);
    const others = axes.slice(2).map(({name}) => name);
    return (
      "Squares have the job's hosts, and the colour of what is busiest in them. Each arrow is a link" +
      (others.length > 0 ? `; slanted ones run along ${others.join(", ")}, upwards if it grows.` : ".")
    );
  }

  // Where each axis starts, and how many positions go into a cell.
  plan(switches) {
    const bounds = this.at.map((along) =>
      switches.reduce(
        ([low, high], at) => [Math.min(low, along[at]), Math.max(high, along[at])],
        [Infinity, 0],
      ),
    );
    const axes = bounds.map(([low, high]) => ({low, high, step: 1, cells: high - low + 1}));
    const coarsen = (axis, most) => {
      axis.step = Math.ceil((axis.high - axis.low + 1) / most);
      axis.cells = Math.ceil((axis.high - axis.low + 1) / axis.step);
    };
    const planes = () => new Set(switches.map((at) => this.cellNumber(axes, at, 2))).size;
    const across = Math.floor(
      (this.width - GridMap.MARGIN.left - GridMap.MARGIN.right) / GridMap.LEAST_PITCH,
    );
    const [columns, rows] = [axes[0].cells, axes[1]?.cells ?? 1];
    if (columns <= across && planes() <= 12 && columns * rows * planes() <= 600 && rows <= 24) return axes;
    coarsen(axes[0], Math.min(across, rows > 1 ? 7 : 24));
    if (axes[1]) coarsen(axes[1], 5);
    while (planes() > 6) {
      const finest = axes.slice(2).reduce((a, b) => (b.cells > a.cells ? b : a));
      coarsen(finest, Math.min(finest.cells - 1, 12));
    }
    return axes;
  }

  position(axes, axis, at) {
    return axes[axis] ? Math.floor((this.at[axis][at] - axes[axis].low) / axes[axis].step) : 0;
  }

  cellNumber(axes, at, firstAxis) {
    let number = 0;
    for (let axis = axes.length - 1; axis >= firstAxis; --axis)
      number = number * axes[axis].cells + this.position(axes, axis, at);
    return number;
  }

  label(axes, at, firstAxis) {
    return axes
      .map(({low, high, step}, axis) => {
        const first = low + step * this.position(axes, axis, at);
        return `${this.hardware.axes[axis].name}=${span(first, Math.min(high, first + step - 1))}`;
      })
      .slice(firstAxis)
      .join(" ");
  }

  // Twice the link's axis, and 1 more if it leads down.
  direction(link) {
    const {
      links: {from, to},
      axes,
    } = this.hardware;
    const axis = this.at.findIndex((along) => along[from[link]] !== along[to[link]]);
    const rise = this.at[axis][to[link]] - this.at[axis][from[link]];
    return 2 * axis + (rise === 1 || (rise === 1 - axes[axis].extent && rise < -1) ? 0 : 1);
  }

  // Returns the cell that is open, if any.
  drawLevel(parent) {
    const axes = this.plan(parent.switches);
    const cells = [...groupBy(parent.switches, (at) => this.cellNumber(axes, at, 0))]
      .map(([number, switches]) => ({
        number,
        switches,
        column: this.position(axes, 0, switches[0]),
        row: this.position(axes, 1, switches[0]),
        title:
          switches.length > 1 ? this.label(axes, switches[0], 0) : this.hardware.switches.name[switches[0]],
      }))
      .sort((a, b) => a.number - b.number);
    const edges = this.gather(cells, (link, from) => from.number * 2 * axes.length + this.direction(link));
    const planes = [...groupBy(cells, ({switches}) => this.cellNumber(axes, switches[0], 2)).values()];
    // The plane that the reader was led to comes first.
    planes.push(
      ...planes.splice(
        0,
        Math.max(
          0,
          planes.findIndex((plane) => plane.includes(this.cellOf[this.focus.anchor])),
        ),
      ),
    );
    const [first] = this.focus.opens;
    const open = cells.find(
      ({switches}) => switches.length > 1 && switches.length >= first?.size && switches.includes(first.at),
    );
    const isCoarse = axes.some(({step}) => step > 1);
    const level = {axes, edges, open, marks: this.placeMarks(edges), pitch: this.pitch(axes, planes.length)};
    this.container.append(
      ...present([
        (parent.title || isCoarse) &&
          html(
            "h3",
            {},
            parent.title ? `Inside ${parent.title}` : "The whole job",
            isCoarse && `, in blocks of ${axes.map(({step}) => step).join("×")}`,
          ),
        html(
          "div",
          {class: "planes"},
          planes.map((plane) => this.drawPlane(plane, level)),
        ),
      ]),
    );
    return open;
  }

  // With the fewest planes to a row that let them all fit on a screen, or else with the most.
  pitch(axes, planes) {
    const {LEAST_PITCH, MOST_PITCH, MARGIN} = GridMap;
    const pitchFor = (across) =>
      Math.min(
        MOST_PITCH,
        Math.floor(((this.width + 8) / across - 8 - MARGIN.left - MARGIN.right) / axes[0].cells),
      );
    const heightFor = (across) =>
      Math.ceil(planes / across) * (MARGIN.top + (axes[1]?.cells ?? 1) * pitchFor(across));
    let across = 1;
    while (across < planes && heightFor(across) > 520 && pitchFor(across + 1) >= LEAST_PITCH) ++across;
    return pitchFor(across);
  }

  drawPlane(cells, {axes, edges, open, marks, pitch}) {
    const {left, top, right} = GridMap.MARGIN;
    const title = this.label(axes, cells[0].switches[0], 2);
    const [columns, rows] = [axes[0].cells, axes[1]?.cells ?? 1];
    const titleWidth = 8 * title.length;
    const width = Math.min(this.width, Math.max(left + columns * pitch + right, titleWidth, 130));
    const height = top + rows * pitch + 20;
    const centre = ({column, row}) => [left + (column + 0.5) * pitch, top + (row + 0.5) * pitch];
    const half = Math.min(8, Math.round(0.17 * pitch));
    const thickness = Math.min(3.6, pitch / 11);
    const arrow = ({link, from}) => {
      const direction = this.direction(link);
      const [axis, sign] = [direction >> 1, direction & 1 ? -1 : 1];
      const angle =
        Math.PI * (axis < 2 ? axis / 2 : axis === 2 ? -0.25 : 0.14 + (0.22 * (axis - 2)) / (axes.length - 2));
      const [dx, dy] = [sign * Math.cos(angle), sign * Math.sin(angle)];
      // Each keeps to its right, clear of the link that comes the other way.
      const [start, end, aside] =
        axis < 2 ? [half + 1, pitch - half - 1, 0.1 * pitch] : [1.3 * half, 0.62 * pitch, 0];
      const [x, y] = centre(from);
      const point = (along, across = 0) => [
        x + dx * along - dy * (aside + across),
        y + dy * along + dx * (aside + across),
      ];
      // A link round the end of a ring stops at the edge of the plane.
      const leaves = axis < 2 && [from.column, from.row][axis] === (sign < 0 ? 0 : [columns, rows][axis] - 1);
      const tip = (leaves ? 0.55 * pitch : end) - thickness;
      const barb = (side) => point(tip - 0.9 * thickness, 0.45 * side * thickness);
      return {
        d: `M${point(start)}L${point(tip - 0.9 * thickness)}M${barb(1)}L${point(tip)}L${barb(-1)}Z`,
        middle: point((start + tip + thickness) / 2),
      };
    };
    const isHere = (cell) => cell && cells.includes(cell);
    const text = (x, y, words, anchor, style) =>
      svg("text", {x, y, "text-anchor": anchor, class: style}, words);
    const tick = ({low, step}, position) => `${low + step * position}`;
    const every = Math.ceil((8 * tick(axes[0], columns - 1).length) / pitch);
    const picture = svg(
      "svg",
      {width, height},
      text(0, 13, title, "start", "title"),
      svg("path", {
        stroke: "#e6eaee",
        d: [
          ...range(columns).map((column) => `M${centre({column})[0]} ${top}v${rows * pitch}`),
          ...range(rows).map((row) => `M${left} ${centre({row})[1]}h${columns * pitch}`),
        ].join(""),
      }),
      text(left - 4, top - 5, this.hardware.axes[0].name, "end", "title"),
      axes[1] &&
        text(0, top + (rows * pitch) / 2 + 4, this.hardware.axes[1].name.slice(0, 1), "start", "title"),
      range(columns).map(
        (column) =>
          column % every === 0 && text(centre({column})[0], top - 5, tick(axes[0], column), "middle"),
      ),
      axes[1] && range(rows).map((row) => text(left - 3, centre({row})[1] + 4, tick(axes[1], row), "end")),
      edges.filter(({from}) => isHere(from)).map((edge) => this.drawEdge(edge, arrow(edge).d, thickness)),
      cells.map((cell) => this.drawCell(cell, centre(cell), half, cell === open)),
    );
    marks
      .filter(({cell}) => isHere(cell))
      .forEach((mark, index) => {
        const place = mark.edge ? arrow(mark.edge).middle : centre(mark.cell);
        const isAbove = index === 0 && titleWidth + 84 <= width;
        picture.append(
          this.drawMark(
            mark,
            place,
            0.36 * pitch,
            isAbove ? [Math.max(titleWidth + 44, place[0] + pitch / 2), 9] : [index * width, height - 9],
            width,
          ),
        );
      });
    return picture;
  }

  drawCell(cell, [x, y], half, isOpen) {
    const control = this.cellControl(cell);
    const isChosen = isOpen || control["aria-pressed"] === "true";
    const square = (reach, attributes) =>
      svg("rect", {x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach, rx: 2, ...attributes});
    return svg(
      "g",
      {role: "button", ...control},
      square(half + 3, {fill: isChosen ? COLOURS.chosen : cell.isInvolved ? COLOURS.trace : "transparent"}),
      cell.hasHosts
        ? square(half, {fill: heatColour(cell.heat), stroke: COLOURS.ink})
        : svg("circle", {
            cx: x,
            cy: y,
            r: half / 2.5,
            fill: cell.heat > 0 ? heatColour(cell.heat) : "#b9c1ca",
          }),
    );
  }
}
