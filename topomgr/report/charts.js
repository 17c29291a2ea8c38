// The tables and charts that do not depend on the selection.

function showSummary({placements}, select) {
  const figure = (label, valueOf, format) => {
    const values = placements.map(valueOf);
    const change = values.length > 1 && values[0] > 0 ? 100 * (values[1] / values[0] - 1) : null;
    return [label, ...values.map(format), change === null ? "" : `${change > 0 ? "+" : ""}${change.toFixed(1)}%`];
  };
  const crossing = ({bottleneck}) => bottleneck === null ? "" : html("span", {},
    ...bottleneck.messages.map(([from, to]) => {
      const button = html("button", {class: "link"}, `${from}→${to}`);
      button.onclick = () => select(from, to);
      return button;
    }), `(${count(bottleneck.count)} in all)`);
  byId("summary").append(...tableRows(["", ...placements.map(({title}) => title), ""], [
    figure("Predicted time", (p) => p.seconds, (value) => withUnit(value, "s")),
    ["Limited by", ...placements.map((p) => p.limitedBy)],
    ["No placement is below", ...placements.map((p) => withUnit(p.leastSeconds, "s"))],
    ...(placements[0].phases.length > 1 ? [...new Set(placements[0].phases.map(({name}) => name))] : []).map((name) =>
      figure(`Time in ${name}`, (p) => p.phases.reduce((sum, phase) => sum + (phase.name === name ? phase.seconds : 0), 0),
             (value) => withUnit(value, "s"))),
    figure("Hop-bytes", (p) => p.hopBytes, count),
    figure("Bytes between nodes", (p) => p.offNodeBytes, count),
    figure("Most bytes on a link", (p) => largest(p.loads), count),
    ["Bottleneck", ...placements.map(({bottleneck: b}) => b === null ? "none" : `${b.kind}: ${b.from} → ${b.to}`)],
    ["Ranks that cross it", ...placements.map(crossing)],
  ]));
}

function showHistogram({placements}) {
  const bins = largest(placements.map((p) => p.bytesByHops.length));
  const top = largest(placements.map((p) => largest(p.bytesByHops))) || 1;
  const [left, plotWidth, plotHeight, above] = [64, Math.min(1200, Math.max(360, 60 * bins)), 180, 26];
  const pitch = plotWidth / bins;
  const chart = svg("svg", {width: left + plotWidth + 8, height: plotHeight + 64, role: "img",
                            viewBox: `0 0 ${left + plotWidth + 8} ${plotHeight + 64}`});
  const label = (x, y, text, anchor) => chart.append(svg("text", {x, y, "text-anchor": anchor}, text));
  for (const part of [0, 0.5, 1]) {
    const y = above + plotHeight * (1 - part);
    chart.append(svg("line", {x1: left, x2: left + plotWidth, y1: y, y2: y, stroke: "#d8dde3"}));
    label(left - 6, y + 4, withUnit(part * top, "B"), "end");
  }
  placements.forEach(({title, bytesByHops}, index) => {
    const [fill, width] = [COLOURS.placements[index], 0.8 * pitch / placements.length];
    chart.append(svg("rect", {x: left + 90 * index, y: 2, width: 11, height: 11, fill}));
    label(left + 90 * index + 16, 12, title, "start");
    bytesByHops.forEach((bytes, hops) => {
      const hint = `${counted(hops, "hop")}: ${counted(bytes, "byte")}`;
      const height = plotHeight * bytes / top;
      chart.append(svg("rect", {x: left + (hops + 0.1) * pitch + index * width, y: above + plotHeight - height,
                                width, height, fill}, svg("title", {}, hint)));
    });
  });
  for (let hops = 0; hops < bins; hops += Math.ceil(bins / 40)) {
    label(left + (hops + 0.5) * pitch, above + plotHeight + 14, hops, "middle");
  }
  label(left + plotWidth / 2, above + plotHeight + 32, "hops", "middle");
  byId("histogram").append(chart);
}

function showHottest({machine, placements}) {
  for (const {title, hottest, loads, busy} of placements) {
    const rows = hottest.slice(0, 10).map((link) => {
      const {axis, medium} = machine.linkKinds[machine.linkKind[link]];
      return [machine.names[machine.from[link]], machine.names[machine.to[link]], axis, medium,
              count(loads[link]), withUnit(busy[link], "s")];
    });
    const header = ["From", "To", "Axis", "Medium", "Bytes", "Busy for"];
    byId("hottest").append(panel(title, html("table", {}, ...tableRows(header, rows))));
  }
}

function showMatrices({placements}) {
  const top = largest(placements.map(({matrix}) => largest(matrix.bytes)));
  const decades = 3;
  for (const {title, matrix: {cells, extent, bytes}} of placements) {
    const canvas = html("canvas", {class: "matrix", width: cells, height: cells, role: "img",
                                   "aria-label": `${title}: traffic matrix`});
    const image = new ImageData(cells, cells);
    bytes.forEach((value, cell) => {
      if (value > 0) image.data.set([...heat(Math.max(0, 1 + Math.log10(value / top) / decades)), 255], 4 * cell);
    });
    canvas.getContext("2d").putImageData(image, 0, 0);
    byId("matrices").append(panel(title, canvas, note(
      `Senders down and receivers across, by slot (0 to ${count(extent - 1)}), so traffic near the diagonal ` +
      `stays close. Logarithmic, from ${withUnit(top / 10 ** decades, "B")} (light) to ${withUnit(top, "B")} a cell.`)));
  }
}

function showAssumptions({machine, job, parameters}) {
  const all = new Set([...machine.assumptions, ...job.insides.flatMap((inside) => inside.assumptions)]);
  byId("assumptions").append(...[...all].map((text) => html("li", {}, `Assumed: ${text}`)));
  byId("parameters").append(...tableRows(["Parameter", "Value", "Origin", "Source"],
    parameters.map(({name, value, unit, origin, source}) => [name, withUnit(value, unit), origin, source])));
}
