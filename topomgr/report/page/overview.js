// The verdict, and the time of each placement and phase.

const LIMITS = {
  overhead: {words: "software's overhead", label: "overhead", colour: "#8c959f"},
  latency: {words: "latency", label: "latency", colour: "#56b4e9"},
  adapter: {words: "the adapters", label: "adapters", colour: "#e69f00"},
  link: {words: "a link of the network", label: "links", colour: "#d55e00"},
  node: {words: "the inside of the nodes", label: "inside nodes", colour: "#009e73"},
};

function stack({limits}, spent, scale) {
  return html(
    "div",
    {class: "stack"},
    spent.map((seconds, i) => bar(seconds / scale || 0, LIMITS[limits[i]].colour)),
  );
}

function describeVerdict({verdict, placements, leastSeconds}) {
  const [{score, seats, ranks}, after] = placements;
  if (!verdict) {
    return html(
      "p",
      {id: "verdict"},
      `The traffic takes ${inSeconds(score.seconds)} and is limited by ` +
        `${LIMITS[score.limitedBy].words}; no placement is below ${inSeconds(leastSeconds)}.`,
    );
  }
  const moved = after?.ranksWhere((rank) => after.seats[rank] !== seats[rank]).length;
  return html(
    "p",
    {id: "verdict", class: verdict.worthwhile && "worthwhile"},
    html("strong", {}, `Mapping is ${verdict.worthwhile ? "" : "not "}worthwhile:`),
    ` ${verdict.reason}. `,
    html("strong", {}, after ? `${count(moved)} of ${counted(ranks, "rank")} moved.` : "No rank moved."),
  );
}

function describeCard(focus, placement, index) {
  const {placements, hardware, limits} = focus;
  const {seconds, limitedBy} = placement.score;
  const spent = limits.map((_, i) => placement.phases.reduce((sum, phase) => sum + phase.spent[i], 0));
  const sum = spent.reduce((a, b) => a + b);
  const resource = placement.bottleneck(null);
  return html(
    "div",
    {class: `card${placements.length > 1 && placement === focus.placement ? " shown" : ""}`},
    line(
      placements.length > 1 && html("strong", {}, `${placement.title} `),
      html("span", {class: "time figure"}, inSeconds(seconds)),
      index > 0 && [" ", figure(change(placements[0].score.seconds, seconds))],
      ` · limited by ${LIMITS[limitedBy].words}`,
    ),
    stack(focus, spent, (sum / seconds) * largest(placements.map(({score}) => score.seconds))),
    html(
      "div",
      {class: "legend"},
      limits.map(
        (limit, i) =>
          spent[i] > 0.005 * sum &&
          figure(
            swatch(LIMITS[limit].colour),
            `${LIMITS[limit].label} ${Math.round((100 * spent[i]) / sum)}%`,
          ),
      ),
    ),
    resource !== undefined &&
      line(
        placement.isLimitedByBottleneck(null) ? "Bottleneck: " : "Busiest, but not what limits it: ",
        `${hardware.kindName(resource)} `,
        focus.button(hardware.name(resource), `bottleneck ${index}`, focus.bottleneckOf(index, null)),
      ),
  );
}

function describePhases(focus) {
  const {phases, placements, state} = focus;
  const scale = largest(placements.flatMap((placement) => placement.phases.map(({seconds}) => seconds)));
  const cellsOf = (phase) => {
    const {label, operation, groups, repeats, overlaps} = phases[phase] ?? {label: "All phases"};
    const name = focus.button(
      label,
      `phase ${phase}`,
      focus.bottleneckOf(state.placement, phase),
      phase === focus.phase,
    );
    return [
      [
        name,
        small(
          listed([
            operation && `${operation} of ${count(groups.size)}`,
            repeats > 1 && `${count(repeats)} times`,
            overlaps && "may overlap",
          ]),
        ),
      ],
      ...placements.map((placement, index) => {
        const {seconds, limitedBy, spent} = placement.phases[phase] ?? placement.score;
        return [
          figure(inSeconds(seconds)),
          index > 0 && [" ", figure(change(placements[0].seconds(phase), seconds))],
          ` · ${LIMITS[limitedBy].label}`,
          spent && stack(focus, spent, scale),
        ];
      }),
    ];
  };
  const header = ["Phase", ...placements.map(({title}) => `${title}, and what limits it`)];
  const [body, more] = pagedTable(
    header,
    [null, ...phases.keys()],
    phases.length + 1,
    cellsOf,
    Math.max(12, focus.phase + 2),
  );
  return [fill(body, {id: "phases"}, []), more];
}

function showOverview(focus) {
  const {placements, phases, state} = focus;
  show(
    "overview",
    describeVerdict(focus),
    html(
      "div",
      {class: "cards"},
      placements.map((placement, index) => describeCard(focus, placement, index)),
    ),
    phases.length > 1 && describePhases(focus),
  );
  // A reader who follows the bottleneck gets the other placement's own.
  const follows = focus.bottleneck !== undefined && focus.choice.resource === focus.bottleneck;
  show(
    "placements",
    placements.length > 1 &&
      placements.map(({title}, placement) =>
        focus.button(
          title,
          title,
          follows ? focus.bottleneckOf(placement, focus.phase) : {placement},
          placement === state.placement,
          {},
        ),
      ),
  );
}
