// How far the traffic goes, the figures of `topomgr eval`, and what they rest on.

function sumOver(placement, phase, key) {
  const sums = [];
  for (const {spread} of placement.phasesIn(phase))
    spread[key].forEach((value, i) => {
      sums[i] = (sums[i] ?? 0) + value;
    });
  return sums;
}

const inPhase = ({phase, phases}) => (phase === null ? "" : `, in ${phases[phase].label}`);

function showHops(focus) {
  const {placements, phase} = focus;
  const byHops = placements.map((placement) => sumOver(placement, phase, "byHops"));
  const longest = largest(byHops.map(({length}) => length));
  const step = Math.ceil(longest / 12);
  const rows = range(Math.ceil(longest / step) || 0)
    .map((row) => ({
      label: span(row * step, Math.min(longest, (row + 1) * step) - 1),
      bytes: byHops.map((bytes) => bytes.slice(row * step, (row + 1) * step).reduce((a, b) => a + b, 0)),
    }))
    .filter(({bytes}) => largest(bytes) > 0);
  const top = largest(rows.flatMap(({bytes}) => bytes));
  show(
    "hops",
    html("h2", {}, `Bytes by hops${inPhase(focus)}`),
    table(
      ["Hops", ...placements.map(({title}) => title)],
      rows.map(({label, bytes}) => [
        figure(label),
        ...bytes.map((value, i) =>
          html("div", {}, figure(inBytes(value)), meter(value / top, COLOURS.placements[i])),
        ),
      ]),
    ),
    placements.some((placement) => placement.phasesIn(phase).some(({spread}) => spread.isSampled)) &&
      note("For a large all-to-all, these are estimated from a sample of its senders."),
  );
}

// Every cell gets the same whole number of the screen's pixels, so that equal numbers look equal.
function drawMatrix(focus, placement, bytes, top, room) {
  const {cells, seatsPerCell} = placement.phases[0].spread;
  const decades = 3;
  const image = new ImageData(cells, cells);
  bytes.forEach((value, cell) => {
    if (value > 0)
      image.data.set([...heat(Math.max(0, 1 + Math.log10(value / top) / decades)), 255], 4 * cell);
  });
  const {flows, ranks} = focus.placement;
  const cellOf = (rank) => Math.floor(placement.seats[rank] / seatsPerCell);
  const isChosen = new Uint8Array(cells * cells);
  const cellsOf = (party) => new Set(Array.from(focus.placement.members(party), cellOf));
  for (const {flow} of focus.found) {
    const from = flows.from[flow],
      to = flows.to[flow];
    if (from < 0 || to < 0) continue;
    if (from < ranks && to < ranks) isChosen[cellOf(from) * cells + cellOf(to)] = 1;
    else
      cellsOf(from).forEach((row) =>
        cellsOf(to).forEach((column) => {
          isChosen[row * cells + column] = 1;
        }),
      );
  }
  isChosen.forEach((flag, cell) => flag && image.data.set([0, 140, 220, 255], 4 * cell));
  const pixels = Math.max(1, Math.floor(Math.floor(room / cells) * devicePixelRatio));
  const side = (cells * pixels) / devicePixelRatio;
  const canvas = html("canvas", {
    class: "matrix",
    width: cells,
    height: cells,
    role: "img",
    "aria-label": `${placement.title}: traffic matrix`,
    style: {width: `${side}px`, height: `${side}px`},
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function showMatrices(focus) {
  const {placements, phase} = focus;
  const matrices = placements.map((placement) => sumOver(placement, phase, "matrix"));
  const top = largest(matrices.map(largest));
  const areEqual = placements.length > 1 && matrices[0].every((value, cell) => value === matrices[1][cell]);
  const shown = areEqual ? [focus.state.placement] : [...placements.keys()];
  const room = Math.min(300, Math.max(256, (byId("matrices").clientWidth - 20) / shown.length));
  const {seatsPerCell} = placements[0].phases[0].spread;
  show(
    "matrices",
    html("h2", {}, `Traffic matrix${inPhase(focus)}`),
    html(
      "div",
      {class: "row"},
      shown.map((index) =>
        html(
          "div",
          {},
          placements.length > 1 &&
            html("h3", {}, areEqual ? "The same before and after" : placements[index].title),
          drawMatrix(focus, placements[index], matrices[index], top, room),
        ),
      ),
    ),
    note(
      `Senders run down and receivers across, host by host, ${counted(seatsPerCell, "slot")} to a cell. ` +
        `The scale is logarithmic, from ${inBytes(top / 1000)} (light) to ${inBytes(top)}. ` +
        "The selection's messages are blue.",
    ),
  );
}

function showFigures({placements, phases}) {
  // A narrow screen breaks a long number after a comma.
  const inGroups = (value) =>
    count(value)
      .split(/(?<=,)/)
      .map((group) => [group, html("wbr")]);
  const row = (label, key) => {
    const values = placements.map(({score}) => BigInt(score[key]));
    return [
      label,
      ...values.map((value, i) => [inGroups(value), i > 0 && small(change(...values.map(Number)))]),
    ];
  };
  show(
    "figures",
    html("h2", {}, "Totals"),
    table(
      ["", ...placements.map(({title}) => title)],
      [
        row("Hop-bytes", "hopBytes"),
        row("Off-node bytes", "offNodeBytes"),
        row("Most bytes on a link", "maxLinkLoad"),
      ],
    ),
    phases.some(({unitBytes}) => unitBytes > 1) &&
      note(
        "This traffic has no sizes. The totals count its weights; elsewhere, a weight of 1 stands for " +
          `${counted(largest(phases.map(({unitBytes}) => unitBytes)), "byte")}.`,
      ),
  );
}

function showBasis({hardware, assumptions, doubts}) {
  const all = new Set([
    ...assumptions,
    ...doubts,
    ...hardware.hosts.insides.flatMap((inside) => inside?.assumptions ?? []),
  ]);
  show(
    "basis",
    html("h2", {}, "What the figures rest on"),
    html(
      "ul",
      {},
      [...all].map((text) => html("li", {}, `Assumed: ${text}`)),
    ),
    html(
      "details",
      {},
      html("summary", {}, "The time model's parameters"),
      table(
        ["Parameter", "Value", "Origin"],
        hardware.parameters.map(({name, value, unit, origin, source}) => [
          name,
          figure(withUnit(value, unit)),
          [origin, small(source)],
        ]),
      ),
    ),
  );
}
