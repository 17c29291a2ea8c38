// Tables of resources, and of the pairs of ranks that use them.

const MOST_RESOURCES = 200;

const totalOf = (found) => found.reduce((sum, {pairs, bytes}) => sum + pairs * bytes, 0);
const pairsIn = (found) => found.reduce((sum, {pairs}) => sum + pairs, 0);
const hasCutFlows = ({found, placement: {flows}}) =>
  found.some(({flow}) => Math.min(flows.from[flow], flows.to[flow]) < 0);
const busyCell = (focus, resource) => [
  figure(inSeconds(focus.loads.busy[resource])),
  meter(focus.heatOf(resource)),
];
const bottleneckTag = (focus, resource) =>
  resource === focus.bottleneck && [" ", html("span", {class: "tag"}, focus.bottleneckLabel)];

const traits = ({axis, medium, bandwidth, assumed}) => [
  axis,
  medium,
  bandwidth > 0 && withUnit(bandwidth, "B/s"),
  assumed && "(assumed)",
];

function resourceTable(focus, resources, bytes = focus.loads.bytes, bytesTitle = "Bytes") {
  const {hardware} = focus;
  const title = resources.length === MOST_RESOURCES ? `The ${MOST_RESOURCES} busiest` : "Resource";
  return pagedTable(
    [title, bytesTitle, "Busy for"],
    resources,
    resources.length,
    (resource) => [
      [
        focus.resourceButton(resource),
        bottleneckTag(focus, resource),
        small(listed([hardware.kindName(resource), traits(hardware.typeOf(resource))], " · ")),
      ],
      figure(inBytes(bytes[resource])),
      busyCell(focus, resource),
    ],
    Math.max(6, resources.indexOf(focus.choice.resource) + 1),
  );
}

// Of a million flows, few are ever shown, so most are sorted only if they are asked for.
function* largestFirst(found) {
  const sizes = new Float64Array(found.length);
  found.forEach(({bytes}, i) => {
    sizes[i] = bytes;
  });
  const cut = sizes.sort()[Math.max(0, found.length - 200)];
  const inOrder = (isWanted) => found.filter(({bytes}) => isWanted(bytes)).sort((a, b) => b.bytes - a.bytes);
  yield* inOrder((bytes) => bytes > cut);
  for (const each of found) if (each.bytes === cut) yield each;
  yield* inOrder((bytes) => bytes < cut);
}

// The flows that were found, pair by pair.
function* pairsOf(focus) {
  const {placement, found, isChosen} = focus;
  const {flows} = placement;
  for (const {flow, bytes} of largestFirst(found)) {
    const [senders, receivers] = [flows.from[flow], flows.to[flow]];
    if (receivers === OTHERS_IN_SUM) {
      yield {flow, bytes, batch: focus.narrow(placement.members(senders))};
      continue;
    }
    for (const from of placement.members(senders)) {
      for (const to of placement.members(receivers)) {
        const isPair = from !== to || senders < placement.ranks;
        if (isPair && (!isChosen || isChosen[from] || isChosen[to])) yield {flow, bytes, from, to};
      }
    }
  }
}

function pairTable(focus) {
  const {placement, phases, hardware} = focus;
  const host = (rank) => (rank === OTHERS ? "other hosts" : hardware.hosts.name[placement.hostOf[rank]]);
  const rank = (number) => (number === OTHERS ? "others" : focus.rankButton(number));
  return pagedTable(
    ["Ranks", "Hosts", "Bytes"],
    pairsOf(focus),
    pairsIn(focus.found),
    ({flow, bytes, from, to, batch}) => [
      [
        batch
          ? [batch.length > 1 && "some of ", inRuns(batch, 2), " → others"]
          : Math.min(from, to) < 0
            ? [rank(from), " → ", rank(to)]
            : focus.button(`${from} → ${to}`, `pair ${from} ${to}`, {choice: {pair: [from, to]}}, undefined, {
                class: "link figure",
              }),
        focus.phase === null && phases.length > 1 && small(phases[placement.flows.phase[flow]].label),
      ],
      batch ? counted(new Set(batch.map(host)).size, "host") : `${host(from)} → ${host(to)}`,
      figure(inBytes(bytes)),
    ],
    6,
  );
}

function showBusiest(focus) {
  const {
    hardware,
    placement,
    state: {limit},
  } = focus;
  const resources = placement.busiest(
    focus.phase,
    (resource) => !limit || hardware.typeOf(resource).limit === limit,
    MOST_RESOURCES,
  );
  show(
    "busiest",
    html("h2", {}, `The busiest resources${focus.scope}`),
    html(
      "div",
      {class: "row"},
      ["", "link", "adapter", "node"].map((each) =>
        focus.button(
          capital(LIMITS[each]?.label ?? "all"),
          `limit ${each}`,
          {limit: each},
          each === limit,
          {},
        ),
      ),
    ),
    resources.length > 0
      ? resourceTable(focus, resources)
      : line("None of these has a known limit and carries anything."),
  );
}
