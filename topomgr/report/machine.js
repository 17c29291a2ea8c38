// The machine on a canvas per placement. All of them pan and zoom together.

class MachineMaps {
  // Beyond this much line the coolest links are left out until the reader zooms in.
  static PIXEL_BUDGET = 1.5e6;

  constructor({machine, job, placements}, onPick) {
    Object.assign(this, {machine, job});
    this.top = largest(placements.map(({busy, hottest}) => busy[hottest[0]] ?? 0));
    const [xs, ys] = [0, 1].map((axis) => machine.points.filter((_, i) => i % 2 === axis));
    const span = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    const [[left, right], [high, low]] = [span(xs), span(ys)];
    const margin = 70 + 0.03 * (right - left);
    this.box = {x: (left + right) / 2, y: (high + low) / 2,
                width: right - left + 2 * margin, height: low - high + 2 * margin};
    this.views = placements.map((placement, index) => {
      const canvas = html("canvas", {class: "map", role: "img", "aria-label": `${placement.title}: link loads`});
      byId("maps").append(panel(placement.title, canvas));
      this.listen(canvas, (node) => onPick(index, node));
      return {placement, canvas, links: [], nodes: []};
    });
    addEventListener("resize", () => this.reset());
    byId("reset-view").onclick = () => this.reset();
    this.reset();
  }

  reset() {
    this.width = this.views[0].canvas.clientWidth;
    this.height = Math.max(160, Math.min(680, Math.round(this.width * this.box.height / this.box.width)));
    this.scale = Math.min(this.width / this.box.width, this.height / this.box.height);
    this.centre = [this.box.x, this.box.y];
    this.views.forEach(({canvas}) => { canvas.style.height = `${this.height}px`; });
    this.redraw();
  }

  highlight(index, links, nodes) {
    Object.assign(this.views[index], {links, nodes});
    this.redraw();
  }

  x(value) { return (value - this.centre[0]) * this.scale + this.width / 2; }
  y(value) { return (value - this.centre[1]) * this.scale + this.height / 2; }
  point(vertex) { return [this.x(this.machine.points[2 * vertex]), this.y(this.machine.points[2 * vertex + 1])]; }
  nodePoint(node) { return this.point(this.machine.routers + this.job.nodes[node]); }

  nodeAt({offsetX, offsetY}) {
    let [best, least] = [-1, Math.max(8, this.machine.nodeSize * this.scale)];
    this.job.nodes.forEach((_, node) => {
      const [x, y] = this.nodePoint(node);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [best, least] = [node, distance];
    });
    return best;
  }

  zoom({offsetX, offsetY}, factor) {
    const shift = (1 - 1 / factor) / this.scale;
    this.centre[0] += (offsetX - this.width / 2) * shift;
    this.centre[1] += (offsetY - this.height / 2) * shift;
    this.scale *= factor;
    this.redraw();
  }

  listen(canvas, onPick) {
    let dragged = 0;
    canvas.onpointerdown = () => { dragged = 0; };
    canvas.onpointermove = (event) => {
      if (event.buttons === 0) {
        canvas.title = this.job.hosts[this.nodeAt(event)] ?? "";
        return;
      }
      dragged += Math.hypot(event.movementX, event.movementY);
      this.centre[0] -= event.movementX / this.scale;
      this.centre[1] -= event.movementY / this.scale;
      this.redraw();
    };
    canvas.onclick = (event) => {
      const node = this.nodeAt(event);
      if (dragged < 4 && node >= 0 && event.detail < 2) onPick(node);
    };
    canvas.ondblclick = (event) => this.zoom(event, event.shiftKey ? 0.4 : 2.5);
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event, Math.exp(-0.003 * event.deltaY));
    }, {passive: false});
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      this.views.forEach((view) => this.draw(view));
      document.body.dataset.drawn = Number(document.body.dataset.drawn ?? 0) + 1;
    });
  }

  // The ends of a link on the canvas, or null if it is out of sight.
  segment(link) {
    const {segments} = this.machine;
    const [x0, y0] = [this.x(segments[4 * link]), this.y(segments[4 * link + 1])];
    const [x1, y1] = [x0 + segments[4 * link + 2] * this.scale, y0 + segments[4 * link + 3] * this.scale];
    const hidden = Math.max(x0, x1) < 0 || Math.min(x0, x1) > this.width ||
                   Math.max(y0, y1) < 0 || Math.min(y0, y1) > this.height;
    return hidden ? null : [x0, y0, x1, y1];
  }

  // As many of the links, from the first, as are visible and fit the budget.
  affordable(links) {
    const chosen = [];
    let budget = MachineMaps.PIXEL_BUDGET;
    for (const link of links) {
      const ends = this.segment(link);
      if (ends === null) continue;
      const length = Math.hypot(ends[2] - ends[0], ends[3] - ends[1]);
      if (length < 0.4 && this.machine.style !== "grid") continue;
      budget -= 8 + Math.min(this.width, length);
      if (budget < 0) break;
      chosen.push({link, ends});
    }
    return {chosen, all: budget >= 0};
  }

  stroke(pen, lines, colour, width) {
    Object.assign(pen, {strokeStyle: colour, lineWidth: width});
    for (const [x0, y0, x1, y1] of lines) {
      pen.beginPath();
      pen.moveTo(x0, y0);
      pen.lineTo(x1, y1);
      pen.stroke();
    }
  }

  squares(pen, vertices, side, colour) {
    pen.fillStyle = colour;
    for (const vertex of vertices) {
      const [x, y] = this.point(vertex);
      if (x > -side && x < this.width + side && y > -side && y < this.height + side) {
        pen.fillRect(x - side / 2, y - side / 2, side, side);
      }
    }
  }

  draw({placement, canvas, links, nodes}) {
    const {machine, job} = this;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const thickness = Math.min(5, Math.max(1, (machine.style === "grid" ? 16 : 9) * this.scale));
    const idle = this.affordable(machine.from.keys());
    if (idle.all) this.stroke(pen, idle.chosen.map(({ends}) => ends), "#e9ecef", Math.min(1, thickness));
    const side = Math.max(1, machine.nodeSize * this.scale);
    const vertices = [...machine.names.keys()];
    const jobVertices = job.nodes.map((node) => machine.routers + node);
    const drawNodes = () => {
      this.squares(pen, vertices.slice(machine.routers), side, COLOURS.other);
      this.squares(pen, jobVertices, side, COLOURS.job);
    };
    // Nodes too small to tell apart would only hide the links.
    const nodesOnTop = side >= 2.5 || machine.style !== "grid";
    if (!nodesOnTop) drawNodes();
    const loaded = this.affordable(placement.hottest);
    for (const {link, ends} of loaded.chosen.reverse()) {
      this.stroke(pen, [ends], heatColour(placement.busy[link] / this.top), thickness);
    }
    if (machine.style === "tree") this.squares(pen, vertices.slice(0, machine.routers), 1.2 * side, "#59636e");
    if (nodesOnTop) drawNodes();
    this.drawPath(pen, links, nodes, thickness, side);
    Object.assign(pen, {fillStyle: "#1c2127", strokeStyle: "#fff", lineWidth: 3, font: "11px system-ui, sans-serif", textAlign: "center"});
    if (machine.labels.length <= 64 || this.scale > 0.05) {
      for (const {x, y, text} of machine.labels) {
        pen.strokeText(text, this.x(x), this.y(y) - 2);
        pen.fillText(text, this.x(x), this.y(y) - 2);
      }
    }
    if (!loaded.all) {
      pen.fillText(`The hottest ${count(loaded.chosen.length)} links; zoom in for more`, this.width / 2, this.height - 4);
    }
  }

  drawPath(pen, links, nodes, thickness, side) {
    const whole = links.map((link) => [...this.point(this.machine.from[link]), ...this.point(this.machine.to[link])]);
    // A jump to another plane, or round a ring, would cover too much as a thick line.
    const jumps = ([x0, y0, x1, y1]) => this.machine.style === "grid" && Math.hypot(x1 - x0, y1 - y0) > 101 * this.scale;
    const bold = whole.map((ends, i) => jumps(ends) ? this.segment(links[i]) : ends).filter((ends) => ends !== null);
    pen.setLineDash([3, 3]);
    this.stroke(pen, whole.filter(jumps), "#1c2127", 0.7);
    pen.setLineDash([]);
    this.stroke(pen, bold, "#000", Math.max(4, thickness + 2));
    this.stroke(pen, bold, COLOURS.path, Math.max(2.5, thickness));
    Object.assign(pen, {strokeStyle: "#000", lineWidth: 2});
    for (const node of nodes) {
      pen.beginPath();
      pen.arc(...this.nodePoint(node), Math.max(6, side), 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}
