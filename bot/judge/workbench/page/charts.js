import { element } from "./page.js";

const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT] = [220, 20, 195, 42, 20];
const MOST_BARS = 60;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function scale(low, high, from, to) {
  return (value) => (high > low ? from + ((value - low) / (high - low)) * (to - from) : (from + to) / 2);
}

function ticks(low, high, least = 0) {
  const rough = Math.max((high - low) / 6, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => +((first + i) * step).toPrecision(10));
}

function draw(figure, width, caption, shapes) {
  const svg = shape("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": caption }, ...shapes);
  figure.replaceChildren(svg, element("figcaption", {}, caption));
}

export function drawDistribution(figure, { distribution, interval, receipt }) {
  const width = figure.clientWidth;
  const leads = distribution.map(([difference, times]) => [Math.round(difference * receipt.n), times]);
  const lowest = leads[0][0];
  // A bar covers a whole number of tasks; otherwise some bars would catch more values than others.
  const span = Math.ceil((leads.at(-1)[0] - lowest + 1) / MOST_BARS);
  const bars = Array(Math.floor((leads.at(-1)[0] - lowest) / span) + 1).fill(0);
  for (const [lead, times] of leads) bars[Math.floor((lead - lowest) / span)] += times;
  const edge = (index) => (100 * (lowest - 0.5 + index * span)) / receipt.n;
  const [low, high] = [edge(-2), edge(bars.length + 2)];
  const x = scale(low, high, RIGHT, width - RIGHT);
  const y = scale(0, Math.max(...bars), BOTTOM, TOP);
  const [from, to] = [100 * receipt.ci_low, 100 * receipt.ci_high];
  const level = +(100 * receipt.confidence).toPrecision(10);
  const [a, b] = [receipt.a_name, receipt.b_name].map((name) => (["a", "b"].includes(name) ? name.toUpperCase() : name));
  const caption = `The lead of ${a} over ${b} in each resample, in percentage points. Dashes mark the ${level}% interval.`;
  draw(figure, width, caption, [
    shape("line", { class: "grid", x1: 0, x2: width, y1: BOTTOM, y2: BOTTOM }),
    ...bars.map((times, index) =>
      shape("rect", {
        class: edge(index + 1) > from && edge(index) < to ? "inside" : "outside",
        x: x(edge(index)),
        y: y(times),
        width: 0.9 * (x(edge(1)) - x(edge(0))),
        height: BOTTOM - y(times),
      }),
    ),
    ...[from, to].flatMap((end, index) => [
      shape("line", { class: "bound", x1: x(end), x2: x(end), y1: TOP - 4, y2: BOTTOM }),
      shape("text", { x: x(end), y: TOP - 8 }, interval[index]),
    ]),
    ...ticks(low, high).map((tick) => shape("text", { x: x(tick), y: HEIGHT - 8 }, tick)),
  ]);
}

export function drawCurve(figure, { curve, receipt }) {
  const width = figure.clientWidth;
  const x = scale(1, curve.length, LEFT + 8, width - RIGHT);
  const y = scale(0, 1, BOTTOM, TOP);
  const chosen = receipt.k <= curve.length ? [shape("circle", { cx: x(receipt.k), cy: y(receipt.pass_at_k), r: 5 })] : [];
  draw(figure, width, "pass@k against k, the number of attempts.", [
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
      shape("line", { class: "grid", x1: LEFT, x2: width, y1: y(share), y2: y(share) }),
      shape("text", { class: "left", x: LEFT - 6, y: y(share) + 4 }, `${100 * share}%`),
    ]),
    shape("polyline", { points: curve.map((value, index) => `${x(index + 1)},${y(value)}`).join(" ") }),
    ...chosen,
    ...ticks(1, curve.length, 1).map((tick) => shape("text", { x: x(tick), y: HEIGHT - 8 }, tick)),
  ]);
}
