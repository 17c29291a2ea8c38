// Unpacking the data, and turning it into elements. Text only ever goes in as text.

async function loadData() {
  const text = atob(document.getElementById("data").textContent);
  const packed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  data.routes.ports = bytes.subarray(end + 1);
  return data;
}

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  children.forEach((child) => node.append(child));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const panel = (title, ...children) => html("div", {}, html("h3", {}, title), ...children);
const note = (...children) => html("p", {class: "note"}, ...children);

function tableRows(header, rows) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return [row("th", header), ...rows.map((cells) => row("td", cells))];
}

function withUnit(value, unit) {
  if (value === null) return "unlimited";
  const power = value > 0 && unit ? Math.min(6, Math.max(-4, Math.floor(Math.log10(value / 0.9995) / 3))) : 0;
  const prefix = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"][power + 4];
  return `${Number((value / 1000 ** power).toPrecision(3))} ${prefix}${unit}`;
}
const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

// Lightness falls steadily along this scale, so it reads the same without colour vision.
const HEAT = [[253, 227, 140], [247, 160, 60], [214, 76, 60], [130, 30, 100], [28, 12, 60]];
// From the palette of Okabe and Ito.
const COLOURS = {job: "#0072b2", path: "#56b4e9", other: "#d5d9de", placements: ["#e69f00", "#0072b2"]};

function heat(fraction) {
  const position = Math.min(0.9999, fraction) * (HEAT.length - 1);
  const low = Math.floor(position);
  return HEAT[low].map((value, i) => Math.round(value + (HEAT[low + 1][i] - value) * (position - low)));
}
const heatColour = (fraction) => `rgb(${heat(fraction)})`;
