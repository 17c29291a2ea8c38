// The steps between two ranks, as `topomgr path` lists them. route_table.hpp describes the tables.

class Paths {
  constructor({machine, job, routes}) {
    Object.assign(this, {machine, job, routes});
    this.leaving = machine.names.map(() => []);
    machine.from.forEach((vertex, link) => this.leaving[vertex]?.push(link));
    this.rowStarts = [0];
    const ends = largest(routes.endOfSlot) + 1;
    routes.ports.reduce((ended, byte, at) => {
      if (byte === 0 && ++ended % ends === 0) this.rowStarts.push(at + 1);
      return ended;
    }, 0);
  }

  vertexOf(node) {
    return this.machine.hasHostLinks ? this.machine.routers + this.job.nodes[node] : this.job.routerOf[node];
  }

  // Link ids between slots on two different nodes; null if nothing joins them.
  route(fromSlot, toSlot) {
    const [from, to] = [fromSlot, toSlot].map((slot) => this.job.nodeOfSlot[slot]);
    const [fromEnd, toEnd] = [fromSlot, toSlot].map((slot) => this.routes.endOfSlot[slot]);
    const [start, goal] = [this.vertexOf(from), this.vertexOf(to)];
    const links = {
      grid: () => this.alongAxes(start, goal),
      height: () => this.fromTable(this.turningLevel(from, to), start, toEnd),
      source: () => this.fromTable(this.routes.rowOfEnd[fromEnd], start, toEnd),
      search: () => this.shortest(start, goal),
    }[this.routes.method]();
    return links.length > 0 || start === goal ? links : null;
  }

  alongAxes(router, goal) {
    const {axes, to} = this.machine;
    const links = [];
    let stride = 1;
    axes.forEach(({extent, wraps}, axis) => {
      const [here, there] = [router, goal].map((at) => Math.floor(at / stride) % extent);
      const up = (there - here + extent) % extent;
      const down = wraps ? 2 * up > extent || (2 * up === extent && this.routes.ties[axis][here]) : there < here;
      for (let steps = down ? extent - up : up; steps > 0; --steps) {
        links.push(2 * (router * axes.length + axis) + (down ? 1 : 0));
        router = to[links.at(-1)];
      }
      stride *= extent;
    });
    return links;
  }

  turningLevel(from, to) {
    let size = 1;
    const subtree = (node) => Math.floor(this.job.nodes[node] / size);
    return this.machine.axes.findIndex(({extent}) => {
      size *= extent;
      return subtree(from) === subtree(to);
    });
  }

  fromTable(row, vertex, to) {
    const {ports} = this.routes;
    let at = this.rowStarts[row];
    for (let end = 0; end < to; ++end) at = ports.indexOf(0, at) + 1;
    const links = [];
    while (ports[at] !== 0) {
      let port = 0;
      for (let shift = 0, more = true; more; shift += 7) {
        more = ports[at] > 0x7f;
        port |= (ports[at++] & 0x7f) << shift;
      }
      links.push(this.leaving[vertex][port - 1]);
      vertex = this.machine.to[links.at(-1)];
    }
    return links;
  }

  shortest(start, goal) {
    const {from, to, routers} = this.machine;
    const reachedBy = new Map([[start, -1]]);
    for (const vertex of reachedBy.keys()) {
      if (reachedBy.has(goal)) break;
      if (vertex >= routers && vertex !== start) continue;
      for (const link of this.leaving[vertex]) {
        if (!reachedBy.has(to[link])) reachedBy.set(to[link], link);
      }
    }
    const links = [];
    for (let link = reachedBy.get(goal) ?? -1; link >= 0; link = reachedBy.get(from[link])) links.unshift(link);
    return links;
  }

  endAt(slot) {
    const node = this.job.nodeOfSlot[slot];
    const host = this.job.hosts[node];
    const layout = this.job.insides[this.job.insideOf[node]];
    const place = layout?.places[this.job.placeOfSlot[slot]];
    // A rank that is not bound is on no core, so its way starts at the host.
    const inside = place?.cpu === null && !place.onGpu ? undefined : layout;
    const way = (from, to) => (inside?.ways[from + 1][to + 1] ?? []).map((index) => {
      const step = inside.steps[index];
      return {...step, from: host + step.from, to: host + step.to};
    });
    const [core, die] = [`${host}/cpu${place?.cpu}`, `${host}/die${place?.die}`];
    const site = place?.site;
    return {
      node, core, site, way,
      toGpuSwitch: place?.toGpuSwitch && {...place.toGpuSwitch, from: `${host}/${place.toGpuSwitch.from}`, to: `${host}/nvswitch`},
      leave: inside && !place.onGpu ? [{kind: "core", from: core, to: die}] : [],
      arrive: inside && !place.onGpu ? [{kind: "core", from: die, to: core}] : [],
      nic: way(site, -1).at(-1)?.to ?? `${host}/nic`,
    };
  }

  // {steps, links}, or null if there is no route.
  between(fromSlot, toSlot) {
    const [a, b] = [this.endAt(fromSlot), this.endAt(toSlot)];
    if (a.node === b.node) {
      return {links: [], steps: a.core === b.core && a.site === b.site ? [] : [...a.leave, ...a.way(a.site, b.site), ...b.arrive]};
    }
    if (a.toGpuSwitch && b.toGpuSwitch && this.job.domainOf[a.node] === this.job.domainOf[b.node]) {
      return {links: [], steps: [a.toGpuSwitch, {...b.toGpuSwitch, from: b.toGpuSwitch.to, to: b.toGpuSwitch.from}]};
    }
    const links = this.route(fromSlot, toSlot);
    if (links === null) return null;
    const {names, routers, from, to, linkKinds, linkKind, hasHostLinks} = this.machine;
    const outside = links.map((link) => ({
      ...linkKinds[linkKind[link]],
      kind: "link",
      from: from[link] < routers ? names[from[link]] : a.nic,
      to: to[link] < routers ? names[to[link]] : b.nic,
    }));
    if (!hasHostLinks) {
      outside.unshift({kind: "injection", from: a.nic, to: names[this.job.routerOf[a.node]]});
      outside.push({kind: "injection", from: names[this.job.routerOf[b.node]], to: b.nic});
    }
    return {links, steps: [...a.leave, ...a.way(a.site, -1), ...outside, ...b.way(-1, b.site), ...b.arrive]};
  }
}
