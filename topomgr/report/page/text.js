// Words, numbers and colours, and the elements that hold them. Text only ever goes in as text.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// Styles go in through the style object, and attributes that are false or undefined are left out.
function fill(node, {style = {}, onclick, ...attributes}, children) {
  Object.entries(style).forEach(([name, value]) => node.style.setProperty(name, value));
  Object.entries(attributes).forEach(
    ([name, value]) => (value || value === 0) && node.setAttribute(name, value),
  );
  if (onclick) node.addEventListener("click", onclick);
  present(children).forEach((child) => node.append(child));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => byId(id).replaceChildren(...present(children));
const subheading = (...children) => html("h3", {}, children);
const line = (...children) => html("p", {}, children);
const note = (...children) => html("p", {class: "note"}, children);
const small = (...children) => html("small", {}, children);
const figure = (...children) => html("span", {class: "figure"}, children);
const swatch = (colour) => html("i", {class: "swatch", style: {background: colour}});
const bar = (part, colour) => html("i", {style: {width: `${100 * part}%`, background: colour}});
const meter = (part, colour = heatColour(part)) => html("div", {class: "meter"}, bar(part, colour));
const listed = (items, separator = ", ") =>
  present(items).flatMap((item, i) => (i > 0 ? [separator, item] : [item]));

const tableRow = (cells, tag = "td") =>
  html(
    "tr",
    {},
    cells.map((cell) => html(tag, {}, cell)),
  );
const table = (header, rows, attributes = {}) =>
  html(
    "table",
    attributes,
    tableRow(header, "th"),
    rows.map((cells) => tableRow(cells)),
  );

// Adds the first of `total` items to a container, and returns the buttons that add more.
function inPages(container, items, total, render, first) {
  const [page, mostAtOnce] = [100, 2000];
  const iterator = items[Symbol.iterator]();
  const controls = html("div", {class: "row more"});
  let shown = 0;
  const add = (number) => {
    const before = container.lastElementChild;
    for (const end = Math.min(total, shown + number); shown < end; ++shown) {
      container.append(render(iterator.next().value));
    }
    const more = (label, number) =>
      html(
        "button",
        {
          type: "button",
          onclick: (event) => {
            if (event.detail > 1) return;
            const added = add(number);
            (added.querySelector("button") ?? added).focus({preventScroll: true});
          },
        },
        label,
      );
    controls.replaceChildren(
      ...present(
        shown === total
          ? []
          : [
              small(`${count(shown)} of ${count(total)} shown`),
              total - shown > page && more(`Show ${page} more`, page),
              total - shown <= mostAtOnce && more(`Show all ${count(total)}`, total),
            ],
      ),
    );
    return before?.nextElementSibling;
  };
  add(total <= 1.25 * first ? total : first);
  return controls;
}

function pagedTable(header, items, total, cellsOf, first = 8) {
  const body = table(header, []);
  return [body, inPages(body, items, total, (item) => tableRow(cellsOf(item)), first)];
}

function withUnit(value, unit) {
  if (value === null) return "unlimited";
  const power = value > 0 && unit ? Math.min(6, Math.max(-4, Math.floor(Math.log10(value / 0.9995) / 3))) : 0;
  const prefix = ["p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E"][power + 4];
  return `${Number((value / 1000 ** power).toPrecision(3))} ${prefix}${unit}`.trim();
}
const inSeconds = (value) => withUnit(value, "s");
const inBytes = (value) => withUnit(value, "B");
const NUMBERS = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});
const count = (number) => NUMBERS.format(number);
const plural = (number, noun) => (number === 1 ? noun : noun + (noun.endsWith("ch") ? "es" : "s"));
const counted = (number, noun) => `${count(number)} ${plural(number, noun)}`;
const capital = (text) => text.replace(/^[a-z](?![A-Z])/, (letter) => letter.toUpperCase());
const span = (first, last) => (first === last ? `${first}` : `${first}–${last}`);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const range = (length) => Array.from({length}, (_, i) => i);

function change(before, after) {
  const percent = 100 * (after / before - 1);
  return before > 0 ? `${percent > 0 ? "+" : ""}${percent.toFixed(1)}%` : "";
}

// Ascending numbers as "0–3, 8". All but the first few runs wait behind a button.
function inRuns(numbers, first = 10) {
  const runs = [];
  for (let i = 0, start = 0; i < numbers.length; ++i) {
    if (numbers[i + 1] === numbers[i] + 1) continue;
    runs.push(span(numbers[start], numbers[i]));
    start = i + 1;
  }
  if (runs.length <= first + 2) return runs.join(", ");
  const all = html("span", {tabindex: -1}, runs.slice(0, first).join(", "), " ");
  const showAll = () => {
    all.replaceChildren(runs.join(", "));
    all.focus({preventScroll: true});
  };
  all.append(html("button", {type: "button", class: "link", onclick: showAll}, "and more"));
  return all;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

// Lightness falls steadily along this scale, so it reads the same without colour vision.
const HEAT = [
  [253, 227, 140],
  [247, 160, 60],
  [214, 76, 60],
  [130, 30, 100],
  [28, 12, 60],
];
const COLOURS = {
  ink: "#1c2127",
  chosen: "#0067a5",
  trace: "#7cc4f0",
  idle: "#d5d9de",
  placements: ["#e69f00", "#0072b2"],
};

function heat(fraction) {
  const position = Math.min(0.9999, fraction) * (HEAT.length - 1);
  const low = Math.floor(position);
  return HEAT[low].map((value, i) => Math.round(value + (HEAT[low + 1][i] - value) * (position - low)));
}
const heatColour = (fraction) => (fraction > 0 ? `rgb(${heat(fraction)})` : COLOURS.idle);
