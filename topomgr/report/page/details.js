// The selection in words and tables.

const PARTIAL =
  "This job has too many messages for one page, which lists them in full only for the busiest resources.";

function describeUsers(focus, resource) {
  const {placement, found} = focus;
  const [carried, sent] = [focus.loads.bytes[resource], totalOf(found)];
  const isCut = hasCutFlows(focus);
  const pairs = pairsIn(found);
  // A pair may appear in several phases.
  const who =
    isCut || (focus.phase === null && focus.phases.length > 1)
      ? "Together they send"
      : `${counted(pairs, "pair")} ${pairs === 1 ? "sends" : "send"}`;
  const total = line(pairs === 0 ? "No route crosses it." : `${who} ${counted(sent, "byte")}.`);
  // Each load was rounded to whole bytes.
  const isDetoured = Math.abs(carried - sent) > 1e-6 * carried + focus.phases.length;
  const detours =
    carried > sent
      ? `adds ${inBytes(carried - sent)} from fuller links`
      : `takes ${inBytes(sent - carried)} of that by other ways`;
  const ranksLine = (word, ranks) =>
    ranks.length > 0 &&
    line(word, focus.isInBatches && " among", ` ${counted(ranks.length, "rank")}: `, inRuns(ranks));
  return [
    subheading(`Who uses it${focus.scope}`),
    placement.isComplete(resource) || carried === 0
      ? [total, isDetoured && line(`Adaptive routing ${detours}.`)]
      : line(`${PARTIAL} Those here send ${inBytes(sent)} of its ${inBytes(carried)}.`),
    ranksLine("From", focus.senders),
    ranksLine("To", focus.receivers),
    isCut &&
      note("This all-to-all has too many pairs, so a row adds up those of a rank or of some switches."),
    found.length > 0 && pairTable(focus),
  ];
}

function describeResource(focus, resource) {
  const {hardware, placements, phase, loads} = focus;
  const type = hardware.typeOf(resource);
  const host = hardware.hostOf(resource);
  const payload = type.payload !== null && type.payload !== type.bandwidth && withUnit(type.payload, "B/s");
  const switches = hardware.switchesOf(resource).map((at) => focus.switchButton(at));
  const place = html("span", {}, "at ", listed([host >= 0 && focus.hostButton(host), switches], " and "));
  const isAsBusy = (busy) => Math.abs(busy - loads.busy[resource]) <= loads.busy[resource] / 100;
  const ties = resource === focus.bottleneck ? loads.busy.filter(isAsBusy).length - 1 : 0;
  const rows = placements.map((each) => {
    const {bytes, busy} = each.loads(phase);
    const time = [figure(inSeconds(busy[resource])), " ", figure(`of ${inSeconds(each.seconds(phase))}`)];
    return [
      figure(each.title),
      figure(inBytes(bytes[resource])),
      [time, meter(busy[resource] / focus.top || 0)],
    ];
  });
  return [
    line(listed([traits(type), payload && `${payload} of payload`, place], " · ")),
    table(["", "Carries", "Busy for"], rows),
    ties > 0 &&
      note(`${counted(ties, "other resource")} ${ties === 1 ? "is" : "are"} as busy, to within 1%.`),
    describeUsers(focus, resource),
  ];
}

function describeBinding(focus, rank) {
  const {placement, hardware} = focus;
  const host = placement.hostOf[rank];
  const inside = hardware.insideOf(host);
  const binding = placement.binding(rank);
  const devices = (noun, indices) =>
    indices.length > 0 &&
    `${plural(indices.length, noun)} ${indices.map((index) => inside.devices[index].name).join(" ")}`;
  const hasNics = inside?.devices.some(({carriesTraffic}) => carriesTraffic);
  return html(
    "p",
    {class: "binding"},
    focus.rankButton(rank, `Rank ${rank}`),
    ": host ",
    focus.hostButton(host),
    ", ",
    !binding
      ? "whose CPUs and devices are not known (--node-layout)"
      : listed([
          `${/\D/.test(binding.cpus) ? "CPUs" : "CPU"} ${binding.cpus}`,
          binding.dies.map((die) => inside.dies[die].name).join(" "),
          devices("GPU", binding.gpus) || "no GPU",
          binding.nic >= 0 ? devices("adapter", [binding.nic]) : hasNics ? "any adapter" : "adapter nic",
        ]),
  );
}

function describePair(focus, [from, to]) {
  const {path, placement, found} = focus;
  const stepCells = ({kind, from, to, resource, ...step}) => [
    html("span", {class: "figure"}, kind),
    [
      html(
        "span",
        {class: "ends"},
        resource === undefined ? `${from} → ${to}` : focus.resourceButton(resource, `${from} → ${to}`),
      ),
      resource !== undefined && bottleneckTag(focus, resource),
      small(listed(traits(step), " · ")),
    ],
    focus.loads.busy[resource] > 0 && busyCell(focus, resource),
  ];
  const isKnown = found.length > 0 || (!placement.complete && !placement.flows.to.includes(OTHERS));
  return [
    describeBinding(focus, from),
    describeBinding(focus, to),
    focus.top > 0 &&
      isKnown &&
      line(found.length > 0 ? `It sends ${counted(totalOf(found), "byte")}.` : "It sends nothing."),
    path === undefined
      ? line(
          "The page of so large a job has only the paths of the pairs that it lists. For this one, run ",
          html("code", {}, `topomgr path ${from} ${to}`),
          focus.state.placement > 0 ? " with the new placement." : ".",
        )
      : path === null
        ? line("No route joins these ranks.")
        : path.steps.length === 0
          ? line("These ranks share a core, or a node whose inside is not known (--node-layout).")
          : [
              subheading(`${counted(path.hops, "hop")}, ${counted(path.insideHops, "inside hop")}`),
              table(["Step", "From → to", focus.top > 0 && "Busy for"], path.steps.map(stepCells), {
                id: "path",
              }),
            ],
  ];
}

function describeMessages(focus) {
  const {placement, found, own, phase} = focus;
  const used = placement.busiest(phase, (resource) => own[resource] > 0, MOST_RESOURCES);
  return (
    focus.top > 0 && [
      placement.complete && note(PARTIAL),
      found.length === 0
        ? !placement.complete && line("No messages.")
        : [
            used.length > 0 && [
              subheading("The busiest resources on its way"),
              resourceTable(focus, used, own, "Its bytes"),
            ],
            hasCutFlows(focus) &&
              note("The network's links are left out: a large all-to-all has their bytes only by switch."),
            subheading(`Its messages: ${inBytes(totalOf(found))}`),
            pairTable(focus),
          ],
    ]
  );
}

// Its group in each collective.
function describeGroups(focus, rank) {
  const {phases} = focus;
  const own = (focus.phase === null ? range(phases.length) : [focus.phase]).filter((phase) =>
    phases[phase].groups?.members.includes(rank),
  );
  const button = (phase) => {
    const {
      label,
      groups: {size, members},
    } = phases[phase];
    const first = Math.floor(members.indexOf(rank) / size) * size;
    const choice = {
      ranks: members.slice(first, first + size).sort(),
      title: `Rank ${rank}'s group of ${label}`,
    };
    const change = {phase: phases.length > 1 ? phase : null, choice};
    return focus.button(`${label} (${counted(size, "rank")})`, `group ${phase}`, change, undefined, {
      class: "small",
    });
  };
  const row = html("div", {class: "row"}, "Its group in");
  return own.length > 0 && [row, inPages(row, own, own.length, button, 8)];
}

function describeRanks({ranks, hosts}) {
  return line(
    ranks.length === 0
      ? "No rank is here."
      : [`${counted(ranks.length, "rank")} on ${counted(hosts.size, "host")}: `, inRuns(ranks)],
  );
}

function describeSwitches(focus, switches) {
  const {hardware, placement} = focus;
  const isHere = new Uint8Array(hardware.switches.id.length);
  switches.forEach((at) => {
    isHere[at] = 1;
  });
  const resources = placement.busiest(
    focus.phase,
    (resource) =>
      hardware.isLink(resource)
        ? hardware.switchesOf(resource).some((at) => isHere[at])
        : isHere[hardware.hosts.switch[hardware.hostOf(resource)]],
    MOST_RESOURCES,
  );
  return [
    describeRanks(focus),
    resources.length > 0 && [subheading("The busiest resources here"), resourceTable(focus, resources)],
  ];
}

function describeChoice(focus) {
  const {resource, rank, pair, switches, refusal} = focus.choice;
  if (resource !== undefined) return describeResource(focus, resource);
  if (pair) return describePair(focus, pair);
  if (switches) return describeSwitches(focus, switches);
  if (rank !== undefined)
    return [describeBinding(focus, rank), describeGroups(focus, rank), describeMessages(focus)];
  if (focus.ranks) return [describeRanks(focus), describeMessages(focus)];
  if (refusal) return html("p", {role: "alert"}, refusal);
  return line(
    focus.phase !== null && focus.top === 0 && "This phase keeps no link or adapter busy. ",
    "Choose something on the map, or enter a rank.",
  );
}

function showDetails(focus) {
  const {resource} = focus.choice;
  show(
    "details",
    html(
      "h2",
      {id: "chosen", tabindex: -1},
      focus.title,
      resource !== undefined && bottleneckTag(focus, resource),
      resource === undefined && focus.ranks && focus.scope,
    ),
    describeChoice(focus),
  );
}

function revealDetails() {
  byId("details").scrollIntoView();
  byId("chosen").focus({preventScroll: true});
}
