// One placement's loads, flows and routes, as placement.cpp, flows.hpp and route_book.hpp describe them.
// Routes are looked up and never worked out. A phase of null stands for all of them.

const [OTHERS, OTHERS_IN_SUM] = [-1, -2];

class Placement {
  constructor(title, data, index, hardware) {
    Object.assign(
      this,
      {
        title,
        hardware,
        book: data.book,
        allRoutes: data.allRoutes,
        flows: data.flows[index],
        score: data.scores[index],
      },
      data.placements[index],
    );
    this.ranks = this.seats.length;
    this.hostOf = Int32Array.from(this.seats, (seat) => hardware.seats.host[seat]);
    const only = this.flows.completeOnlyFor;
    this.complete =
      only && new Set(Array.from(only.index, (index, i) => hardware.resource(only.host[i], index)));
    this.sums = new Map();
  }

  isComplete(resource) {
    return this.complete?.has(resource) ?? true;
  }
  phasesIn(phase) {
    return phase === null ? this.phases : [this.phases[phase]];
  }
  seconds(phase) {
    return (this.phases[phase] ?? this.score).seconds;
  }
  ranksWhere(isChosen) {
    return range(this.ranks).filter(isChosen);
  }

  // Its CPUs, dies and devices; undefined where the host's inside is not known.
  binding(rank) {
    return this.hardware.insideOf(this.hostOf[rank])?.places[this.hardware.seats.place[this.seats[rank]]];
  }

  // That of the longest exchange, as in `topomgr eval`.
  bottleneck(phase) {
    const key = this.phasesIn(phase).reduce((a, b) =>
      b.longestExchange > a.longestExchange ? b : a,
    ).bottleneck;
    return key ? this.hardware.resource(key.host, key.index) : undefined;
  }

  // False where the time goes to something else, such as overheads.
  isLimitedByBottleneck(phase) {
    const resource = this.bottleneck(phase);
    return (
      resource !== undefined &&
      this.hardware.typeOf(resource).limit === (this.phases[phase] ?? this.score).limitedBy
    );
  }

  // {bytes, busy} by resource, the most that any is busy, and the same for each host.
  loads(phase) {
    if (this.sums.has(phase)) return this.sums.get(phase);
    const {hardware} = this;
    const [bytes, busy] = [
      new Float64Array(hardware.resourceCount),
      new Float32Array(hardware.resourceCount),
    ];
    const ofHost = new Float32Array(hardware.hostCount);
    let top = 0;
    for (const {loads} of this.phasesIn(phase)) {
      for (let i = 0; i < loads.index.length; ++i) {
        const resource = hardware.resource(loads.host[i], loads.index[i]);
        bytes[resource] += loads.bytes[i];
        busy[resource] += loads.bytes[i] * loads.paces[loads.pace[i]];
        const host = hardware.hostOf(resource);
        if (host >= 0) ofHost[host] = Math.max(ofHost[host], busy[resource]);
        top = Math.max(top, busy[resource]);
      }
    }
    if (this.sums.size > 3) this.sums.delete([...this.sums.keys()].at(-1));
    return this.sums.set(phase, {bytes, busy, ofHost, top}).get(phase);
  }

  // Of those that are loaded and wanted, the first `most` from the busiest down.
  busiest(phase, isWanted, most) {
    const {busy} = this.loads(phase);
    const bottleneck = this.bottleneck(phase);
    // Of those that are as good as equal, the bottleneck comes first.
    const time = (resource) => busy[resource] * (resource === bottleneck ? 1.001 : 1);
    const order = (a, b) => time(b) - time(a) || this.isComplete(b) - this.isComplete(a) || a - b;
    let [best, last] = [[], undefined];
    for (let resource = 0; resource < busy.length; ++resource) {
      if (busy[resource] === 0 || (last !== undefined && order(resource, last) > 0) || !isWanted(resource))
        continue;
      if (best.push(resource) < 2 * most) continue;
      best = best.sort(order).slice(0, most);
      last = best.at(-1);
    }
    return best.sort(order).slice(0, most);
  }

  members(party) {
    const {members, starts} = this.flows.sets;
    return party < this.ranks
      ? [party]
      : members.subarray(starts[party - this.ranks], starts[party - this.ranks + 1]);
  }

  size(party) {
    return party < this.ranks ? 1 : this.members(party).length;
  }
  hostOfParty(party) {
    return this.hostOf[party < this.ranks ? party : this.members(party)[0]];
  }

  // The flows that cross a resource, each with the share of it that does.
  usersOf(resource, phase) {
    const {
      hardware,
      flows,
      book: {ways, trails, shares},
    } = this;
    let shareOf;
    if (hardware.isLink(resource)) {
      const onTrail = new Float64Array(trails.link.length);
      for (let trail = 1; trail < onTrail.length; ++trail) {
        onTrail[trail] =
          onTrail[trails.before[trail]] + (trails.link[trail] === resource ? shares[trails.share[trail]] : 0);
      }
      shareOf = (flow) => onTrail[flows.routes.shares[flow]];
    } else {
      const host = hardware.hostOf(resource);
      const onWay = [0, 1].map((side) =>
        ways.map(({uses}) =>
          uses.reduce(
            (sum, [at, part, share]) =>
              sum + (at === side && hardware.resource(host, part) === resource ? share : 0),
            0,
          ),
        ),
      );
      const at = (party, share) => (share > 0 && this.hostOfParty(party) === host ? share : 0);
      shareOf = (flow) =>
        at(flows.from[flow], onWay[0][flows.routes.way[flow]]) +
        at(flows.to[flow], onWay[1][flows.routes.way[flow]]);
    }
    const users = [];
    for (let flow = 0; flow < flows.from.length; ++flow) {
      const share = phase === null || flows.phase[flow] === phase ? shareOf(flow) : 0;
      if (share === 0) continue;
      const [from, to] = [flows.from[flow], flows.to[flow]];
      const pairs =
        to === OTHERS_IN_SUM ? 1 : this.size(from) * (this.size(to) - (from === to && from >= this.ranks));
      users.push({flow, pairs, bytes: share * flows.bytes[flow]});
    }
    return users;
  }

  // The flows from or to any of the ranks that are flagged, each with the number of such pairs.
  flowsOf(isChosen, phase) {
    const {flows} = this;
    const inSet = range(flows.sets.starts.length - 1).map((set) =>
      this.members(this.ranks + set).reduce((sum, rank) => sum + isChosen[rank], 0),
    );
    const chosenIn = (party) =>
      party < 0 ? 0 : party < this.ranks ? isChosen[party] : inSet[party - this.ranks];
    const found = [];
    for (let flow = 0; flow < flows.from.length; ++flow) {
      const from = flows.from[flow],
        to = flows.to[flow],
        senders = chosenIn(from),
        receivers = chosenIn(to);
      if (
        senders + receivers === 0 ||
        to === OTHERS_IN_SUM ||
        (phase !== null && flows.phase[flow] !== phase)
      )
        continue;
      const pairs =
        senders * this.size(to) +
        this.size(from) * receivers -
        senders * receivers -
        (from === to && from >= this.ranks ? senders : 0);
      found.push({flow, pairs, bytes: flows.bytes[flow]});
    }
    return found;
  }

  flowsBetween(from, to, phase) {
    const isFrom = new Uint8Array(this.ranks).fill(1, from, from + 1);
    const holds = (party, rank) => this.members(party).includes(rank) && (party < this.ranks || from !== to);
    return this.flowsOf(isFrom, phase)
      .filter(({flow}) => holds(this.flows.from[flow], from) && holds(this.flows.to[flow], to))
      .map((found) => ({...found, pairs: 1}));
  }

  // The bytes that these flows put on each resource.
  loadsOf(found) {
    const {
      hardware,
      flows,
      book: {ways, trails, shares},
    } = this;
    const loads = new Float64Array(hardware.resourceCount);
    const onTrail = new Float64Array(trails.link.length);
    const uses = ways.map((way) => Float64Array.from(way.uses.flat()));
    for (const {flow, pairs, bytes} of found) {
      const own = uses[flows.routes.way[flow]];
      for (let i = 0; i < own.length; i += 3) {
        const host = this.hostOfParty(own[i] === 0 ? flows.from[flow] : flows.to[flow]);
        loads[hardware.resource(host, own[i + 1])] += own[i + 2] * pairs * bytes;
      }
      onTrail[flows.routes.shares[flow]] += pairs * bytes;
    }
    for (let trail = onTrail.length - 1; trail > 0; --trail) {
      loads[trails.link[trail]] += shares[trails.share[trail]] * onTrail[trail];
      onTrail[trails.before[trail]] += onTrail[trail];
    }
    return loads;
  }

  // {steps, hops, insideHops} of a flow of theirs, or else of any message. It is null where no route joins
  // them, and undefined where the page has none.
  path(from, to, flow) {
    const {allRoutes: all, hardware} = this;
    if (flow === undefined && !all) return undefined;
    const endOf = (rank) => all.endOfSeat[this.seats[rank]];
    const [routes, at] =
      flow === undefined ? [all.routes, endOf(from) * all.ends + endOf(to)] : [this.flows.routes, flow];
    const way = this.book.ways[routes.way[at]];
    if (!way) return null;
    const links = [];
    for (
      let trail = routes.shares[at] + routes.stepsBeyondShares[at];
      trail > 0;
      trail = this.book.trails.before[trail]
    ) {
      links.unshift(this.book.trails.link[trail]);
    }
    const hosts = [from, to].map((rank) => this.hostOf[rank]);
    const cpus = [from, to].map((rank) => this.binding(rank)?.firstCpu);
    const linkStep = (resource, adapters) => {
      const [start, end] = ["from", "to"].map((key, side) =>
        hardware.links[key][resource] < 0
          ? hardware.partName(hosts[side], adapters[key])
          : hardware.ends(resource)[side],
      );
      return {...hardware.typeOf(resource), from: start, to: end, resource};
    };
    const steps = way.steps.flatMap((step) => {
      if (step.kind === "links") return links.map((link) => linkStep(link, step));
      const host = hosts[step.side];
      const name = (part) =>
        hardware.partName(
          host,
          step.kind === "core" && part === `/cpu${step.side}` ? `/cpu${cpus[step.side]}` : part,
        );
      return {
        ...step,
        from: name(step.from),
        to: name(step.to),
        resource: step.part < 0 ? undefined : hardware.resource(host, step.part),
      };
    });
    const isOneCore = steps.length === 2 && steps[0].kind === "core" && steps[0].from === steps[1].to;
    return {steps: isOneCore ? [] : steps, hops: links.length, insideHops: way.insideHops};
  }
}
