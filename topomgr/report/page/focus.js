// What the one selection means for every view.
//
// The state is {placement, phase, choice}. A choice is one of {resource}, {rank}, {pair}, {host}, {ranks,
// title}, {switches, title} and {refusal}, or is empty.

class Focus {
  constructor(job, state, select) {
    Object.assign(this, job, {state, select, phase: state.phase, choice: state.choice});
    this.placement = job.placements[state.placement];
    this.loads = this.placement.loads(this.phase);
    this.bottleneck = this.placement.bottleneck(this.phase);
    this.bottleneckLabel = this.placement.isLimitedByBottleneck(this.phase) ? "bottleneck" : "busiest";
    // Placements share a scale, so that their colours can be compared.
    this.top = largest(job.placements.map((placement) => placement.loads(this.phase).top));
    // The flows to list, and the bytes that they put on each resource.
    this.found = [];
    this.own = undefined;
    // The switches that the map opens down to, each as far as a part with `size` switches.
    this.opens = [];
    this.hosts = new Set();
    this.host = undefined;
    this.follow(state.choice);
    if (this.opens.length === 0 && this.host !== undefined) this.open(this.hardware.hosts.switch[this.host]);
    this.involved = new Set([...this.hosts].map((host) => this.hardware.hosts.switch[host]));
  }

  follow({resource, rank, pair, host, ranks, switches}) {
    const {placement, hardware} = this;
    if (resource !== undefined) {
      this.followResource(resource);
    } else if (pair) {
      this.found = placement.flowsBetween(...pair, this.phase);
      this.path = placement.path(...pair, this.found[0]?.flow);
      this.own = placement.loadsOf(this.found);
      this.path?.steps.forEach((step) => {
        if (step.resource !== undefined) this.own[step.resource] ||= Number.MIN_VALUE;
      });
      this.place(pair);
      pair.forEach((each) => this.open(hardware.hosts.switch[placement.hostOf[each]]));
    } else if (switches) {
      this.hosts = new Set(switches.flatMap((at) => [...hardware.hostsOn[at]]));
      this.ranks = placement.ranksWhere((each) => this.hosts.has(placement.hostOf[each]));
      this.host =
        this.hosts.size === 0
          ? undefined
          : [...this.hosts].reduce((a, b) => (this.loads.ofHost[b] > this.loads.ofHost[a] ? b : a));
      this.open(switches[0], switches.length);
    } else if (rank !== undefined || host !== undefined || ranks) {
      this.place(
        ranks ??
          (host === undefined ? [rank] : placement.ranksWhere((each) => placement.hostOf[each] === host)),
      );
      this.found = placement.flowsOf(this.isChosen, this.phase);
      this.own = placement.loadsOf(this.found);
      this.host = host ?? this.host;
    }
  }

  followResource(resource) {
    const {placement, hardware} = this;
    this.found = placement.usersOf(resource, this.phase);
    const {flows} = placement;
    const ranksOf = (parties) => {
      const flags = new Uint8Array(placement.ranks);
      for (const party of new Set(parties)) {
        if (party >= 0)
          placement.members(party).forEach((rank) => {
            flags[rank] = 1;
          });
      }
      return placement.ranksWhere((rank) => flags[rank]);
    };
    [this.senders, this.receivers] = [flows.from, flows.to].map((parties) =>
      ranksOf(this.found.map(({flow}) => parties[flow])),
    );
    this.isInBatches = this.found.some(({flow}) => flows.to[flow] === OTHERS_IN_SUM);
    if (this.isInBatches && hardware.links.from[resource] < 0) this.senders = this.narrow(this.senders);
    if (this.isInBatches && hardware.links.to[resource] < 0) {
      this.receivers = placement.ranksWhere((rank) => placement.hostOf[rank] === hardware.hostOf(resource));
    }
    this.place([...this.senders, ...this.receivers]);
    this.isChosen = undefined;
    this.own = this.isInBatches ? undefined : placement.loadsOf(this.found);
    if (hardware.hostOf(resource) >= 0) this.host = hardware.hostOf(resource);
    hardware.switchesOf(resource).forEach((at) => this.open(at));
  }

  // Of a batch of senders, only a host's own can use the link that leaves it.
  narrow(ranks) {
    const start = this.hardware.links.from[this.choice.resource];
    return [...ranks].filter((rank) => start >= 0 || this.placement.hostOf[rank] === ~start);
  }

  place(ranks) {
    this.ranks = ranks;
    this.isChosen = new Uint8Array(this.placement.ranks);
    for (const rank of ranks) {
      this.isChosen[rank] = 1;
      this.hosts.add(this.placement.hostOf[rank]);
    }
    this.host = this.placement.hostOf[ranks[0]];
  }

  open(at, size = 1) {
    this.opens.push({at, size});
  }
  isOpen(switches) {
    return this.opens.some(({at, size}) => switches.length >= size && switches.includes(at));
  }
  heatOf(resource) {
    return this.loads.busy[resource] / this.top || 0;
  }
  heatOfHost(host) {
    return this.loads.ofHost[host] / this.top || 0;
  }

  // The attributes of a control that changes the state. `key` finds it again once the page is redrawn.
  control(key, change, isPressed) {
    // By a second click, something else may have moved under the pointer.
    return {
      "data-key": key,
      "aria-pressed": isPressed === undefined ? undefined : String(isPressed),
      onclick: (event) => event.detail < 2 && this.select(change, event.currentTarget),
    };
  }

  button(label, key, change, isPressed, attributes = {class: "link"}) {
    return html("button", {type: "button", ...attributes, ...this.control(key, change, isPressed)}, label);
  }

  resourceButton(resource, label = this.hardware.name(resource)) {
    return this.button(
      label,
      `resource ${resource}`,
      {choice: {resource}},
      this.choice.resource === resource,
    );
  }

  rankButton(rank, label = `${rank}`) {
    return this.button(label, `rank ${rank}`, {choice: {rank}});
  }
  hostButton(host) {
    return this.button(this.hardware.hosts.name[host], `host ${host}`, {choice: {host}});
  }

  switchButton(at) {
    const name = this.hardware.switches.name[at];
    return this.button(name, `switch ${at}`, {choice: {switches: [at], title: name}});
  }

  // Shows a phase of a placement, with its bottleneck chosen.
  bottleneckOf(placement, phase) {
    const resource = this.placements[placement].bottleneck(phase);
    return {placement, phase, choice: resource === undefined ? {} : {resource}};
  }

  get title() {
    const {
      hardware,
      choice: {resource, rank, pair, host, switches, title},
    } = this;
    if (resource !== undefined) return `${capital(hardware.kindName(resource))} ${hardware.name(resource)}`;
    if (pair) return `Rank ${pair[0]} → rank ${pair[1]}`;
    if (rank !== undefined) return `Rank ${rank}`;
    if (host !== undefined) return `Host ${hardware.hosts.name[host]}`;
    if (switches)
      return switches.length > 1
        ? `${counted(switches.length, "switch")}: ${title}`
        : `Switch ${hardware.switches.name[switches[0]]}`;
    return title ?? "Nothing is chosen";
  }

  // For headings: which placement and phase they are about.
  get scope() {
    const words = present([
      this.placements.length > 1 && `${this.placement.title.toLowerCase()} mapping`,
      this.phase !== null && `in ${this.phases[this.phase].label}`,
    ]);
    return words.map((word) => `, ${word}`).join("");
  }
}
