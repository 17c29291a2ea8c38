// Switches in columns, by their distance from the hosts. A long column is folded into groups that open in
// place.

class LayerMap extends MachineMap {
  static MOST_ROWS = 20;
  static MOST_FOLDS = 11;
  static MOST_LAYERS = 4;
  static MOST_EDGES = 300;

  layers() {
    const {links, switches, hostsOn, linksOfHost, kind} = this.hardware;
    // A dragonfly's detours pass routers without hosts, which belong beside the others.
    const hasGateways = kind === "dragonfly" && linksOfHost.every((own) => own.length === 0);
    const layerOf = hostsOn.map((hosts, at) =>
      hasGateways ? switches.isAssumed[at] : hosts.size > 0 ? 0 : Infinity,
    );
    for (let layer = 1; layer < LayerMap.MOST_LAYERS; ++layer) {
      links.from.forEach((from, link) => {
        const to = links.to[link];
        if (from < 0 || to < 0 || Math.min(layerOf[from], layerOf[to]) !== layer - 1) return;
        [from, to].forEach((at) => {
          layerOf[at] = Math.min(layerOf[at], layer);
        });
      });
    }
    const order = range(layerOf.length).sort((a, b) => switches.id[a] - switches.id[b]);
    return [...groupBy(order, (at) => Math.min(layerOf[at], LayerMap.MOST_LAYERS - 1))]
      .sort(([a], [b]) => a - b)
      .map(([, members]) => this.fold(members));
  }

  // A list of {switches, title}, where those that can be opened have `parts`.
  fold(members) {
    const {name, group, groupName} = this.hardware.switches;
    const join = (parts, title) => ({parts, title, switches: parts.flatMap(({switches}) => switches)});
    const inFolds = (parts, titleOf) => {
      if (parts.length <= LayerMap.MOST_ROWS) return parts;
      const size = Math.ceil(parts.length / LayerMap.MOST_FOLDS);
      return range(Math.ceil(parts.length / size))
        .map((i) => parts.slice(i * size, (i + 1) * size))
        .map((some) =>
          some.length === 1 ? some[0] : join(inFolds(some, titleOf), titleOf(some[0], some.at(-1))),
        );
    };
    const bySwitch = (some) =>
      inFolds(
        some.map((at) => ({switches: [at], title: name[at]})),
        (a, b) => {
          const [first, last] = [a.title, b.title].map((title) => title.split(/(\d+)/));
          const differ = first.flatMap((word, i) => (word === last[i] ? [] : [i]));
          const isCounted = first.length === last.length && differ.length === 1 && differ[0] % 2 === 1;
          return isCounted
            ? first.map((word, i) => (i === differ[0] ? `[${span(word, last[i])}]` : word)).join("")
            : `${a.title} … ${b.title}`;
        },
      );
    const groups = groupBy(members, (at) => group[at]);
    if (groups.size === 1) return bySwitch(members);
    const others = groups.get(-1) ?? [];
    groups.delete(-1);
    const isAlwaysOpen = members.length - others.length + groups.size <= LayerMap.MOST_ROWS;
    const known = [...groups]
      .sort(([a], [b]) => a - b)
      .map(([number, some]) => ({...join(bySwitch(some), `${groupName} ${number}`), number, isAlwaysOpen}));
    return present([
      inFolds(known, (a, b) => `${groupName}s ${span(a.number, b.number)}`),
      others.length > 0 && join(bySwitch(others), "without the job's hosts"),
    ]);
  }

  drawFold(fold, cells) {
    if (fold.parts && (fold.isAlwaysOpen || this.focus.isOpen(fold.switches))) {
      return html(
        "div",
        {class: "nest"},
        html("button", {type: "button", class: "link", ...this.cellControl(fold)}, `▾ ${fold.title}`),
        fold.parts.map((part) => this.drawFold(part, cells)),
      );
    }
    const element = html(
      "button",
      {type: "button", class: "chip", ...this.cellControl(fold)},
      (fold.parts ? "▸ " : "") + fold.title,
    );
    cells.push({switches: fold.switches, element, number: cells.length});
    return element;
  }

  draw() {
    const layers = (this.hardware.layers ??= this.layers());
    const cells = [];
    const columns = layers.map((folds, layer) => {
      const isAssumed = folds.every(({switches}) =>
        switches.every((at) => this.hardware.switches.isAssumed[at]),
      );
      const first = cells.length;
      const rows = folds.map((fold) => this.drawFold(fold, cells));
      cells.slice(first).forEach((cell) => {
        cell.layer = layer;
      });
      const title = layer === 0 ? "Switches" : isAssumed ? "Wiring (assumed)" : `Level ${layer + 1}`;
      return html("div", {class: "layer"}, small(title), html("div", {}, rows));
    });
    const all = this.gather(
      cells,
      (_, from, to) => Math.min(from.number, to.number) * cells.length + Math.max(from.number, to.number),
    );
    const edges = all.filter(
      (edge, i) =>
        edge.links.length > 0 ||
        all.length - i <= LayerMap.MOST_EDGES ||
        (edge.isTraced && this.focus.found.length <= LayerMap.MOST_EDGES),
    );
    for (const {element, heat, isInvolved} of cells) {
      element.style.setProperty("--heat", heatColour(heat));
      element.classList.toggle("involved", isInvolved);
    }
    // Links within the first or the last layer bend outwards.
    const bend = Math.min(110, this.width / 8);
    const room = (layer) => (all.some(({from, to}) => from.layer === layer && to.layer === layer) ? bend : 0);
    const frame = html(
      "div",
      {
        class: "layers",
        style: {padding: `20px ${layers.length > 1 ? room(layers.length - 1) : 0}px 0 ${room(0)}px`},
      },
      columns,
    );
    columns.forEach((column) => {
      column.style.maxWidth = `${Math.max(84, (0.64 * this.width) / layers.length)}px`;
    });
    this.container.append(frame);
    this.drawLinks(frame, cells, edges, bend);
    return (
      "A switch has the colour of what is busiest in it or its hosts, and a line that of its busiest link." +
      (edges.length < all.length
        ? ` The busiest ${count(edges.length)} of ${count(all.length)} lines are drawn.`
        : "")
    );
  }

  drawLinks(frame, cells, edges, bend) {
    const origin = frame.getBoundingClientRect();
    const boxOf = (element) => {
      const {left, right, top, bottom} = element.getBoundingClientRect();
      return {
        left: left - origin.left,
        right: right - origin.left,
        top: top - origin.top,
        bottom: bottom - origin.top,
        y: (top + bottom) / 2 - origin.top,
      };
    };
    cells.forEach((cell) => Object.assign(cell, boxOf(cell.element)));
    const curve = ({from, to}) => {
      const [a, b] = from.layer <= to.layer ? [from, to] : [to, from];
      const reach = 1.25 * bend * (0.25 + (0.75 * Math.abs(a.y - b.y)) / origin.height);
      const [x0, x1, pull] =
        a.layer !== b.layer
          ? [a.right, b.left, 0]
          : a.layer === 0
            ? [a.left, b.left, -reach]
            : [a.right, b.right, reach];
      const x = (x0 + x1) / 2 + pull;
      return {
        d: `M${x0} ${a.y}C${x} ${a.y} ${x} ${b.y} ${x1} ${b.y}`,
        middle: [(x0 + x1) / 2 + 0.75 * pull, (a.y + b.y) / 2],
      };
    };
    const marks = this.placeMarks(edges);
    const size = {width: origin.width, height: origin.height};
    const isDense = edges.length > 60;
    const isMarked = ({links}) => links.length > 0;
    const standing = (edge) => (isMarked(edge) ? 2 : Number(edge.isTraced));
    frame.prepend(
      svg(
        "svg",
        size,
        edges
          .sort((a, b) => standing(a) - standing(b))
          .map((edge) =>
            fill(
              this.drawEdge(edge, curve(edge).d, isMarked(edge) ? 4 : isDense ? 1.2 : 2.2),
              {opacity: isDense && standing(edge) === 0 && 0.45},
              [],
            ),
          ),
      ),
    );
    const taken = [...frame.querySelectorAll("button, small")].map(boxOf);
    frame.append(
      svg(
        "svg",
        {...size, class: "mark"},
        marks.map((mark) => {
          const place = mark.edge ? curve(mark.edge).middle : [mark.cell.right, mark.cell.y];
          return this.drawMark(
            mark,
            place,
            9,
            this.freePlace(mark, place, taken, origin.height),
            origin.width,
          );
        }),
      ),
    );
  }

  // The nearest place for a mark's label that covers nothing, which is then taken. There is room above the
  // columns.
  freePlace({label}, [x, y], taken, height) {
    const half = labelWidth(label) / 2;
    const places = [-22, 22, -44, 44, 9 - y].flatMap((down) =>
      [0, 1, -1, ...(down === 9 - y ? [2, -2, 3, -3] : [])].map((across) => [
        Math.max(half, Math.min(this.width - half, x + across * (half + 14))),
        y + down,
      ]),
    );
    const boxAt = ([middle, level]) => ({
      left: middle - half,
      right: middle + half,
      top: level - 9,
      bottom: level + 9,
    });
    const isFree = (box) =>
      box.top >= 0 &&
      box.bottom <= height &&
      [...taken, {left: x - 9, right: x + 9, top: y - 9, bottom: y + 9}].every(
        (other) =>
          box.right <= other.left ||
          other.right <= box.left ||
          box.bottom <= other.top ||
          other.bottom <= box.top,
      );
    const place = places.find((each) => isFree(boxAt(each))) ?? places.at(-1);
    taken.push(boxAt(place));
    return place;
  }
}
