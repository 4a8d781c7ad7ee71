import { asker, element, onFile, report, summarise } from "./page.js";

const section = document.getElementById("rank");
const form = section.querySelector("form");
const controls = section.querySelector(".controls");
const settings = section.querySelector(".settings");
const status = section.querySelector("[role=status]");
const ask = asker(section);
let saved = null;
let weights = {};

const heading = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
const figure = (value) => value?.toFixed(1) ?? "n/a";

function show(reply) {
  const { verdict } = reply;
  summarise(section, [reply.headline, verdict.justification, verdict.explanation, verdict.agreement]);
  const dimensions = Object.keys(verdict.weights);
  const before = new Map(saved.ranking.map((row) => [row.label, row.rank]));
  const headings = ["Rank", "Candidate", "Score", "Standing", ...dimensions.map(heading)];
  const rows = verdict.ranking.map((row) => {
    const moved = before.get(row.label) === row.rank ? "" : ` (was ${before.get(row.label)})`;
    const cells = [`${row.rank}${moved}`, row.label, figure(row.composite), row.standing];
    cells.push(...dimensions.map((key) => figure(row.dimensions[key]?.score)));
    const className = row.label === verdict.recommended ? "recommended" : "";
    return element("tr", { className }, ...cells.map((cell) => element("td", {}, cell)));
  });
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  section.querySelector("table").replaceChildren(element("thead", {}, head), element("tbody", {}, ...rows));
  settings.value = reply.settings;
  status.textContent = "";
}

function slider(key, value, most) {
  const output = element("output", { ariaHidden: "true" }, value);
  const input = element("input", { type: "range", id: `weight-${key}`, min: 0, max: most, step: most / 100, value });
  input.addEventListener("input", () => (output.value = weights[key] = input.valueAsNumber));
  return element("label", { htmlFor: input.id }, heading(key), output, input);
}

function restore() {
  ask({ verdict: saved }, (reply) => {
    const { verdict } = reply;
    weights = { ...verdict.weights };
    const most = 10 ** Math.ceil(Math.log10(Math.max(...Object.values(weights))));
    const sliders = Object.entries(weights).map(([key, value]) => slider(key, value, most));
    section.querySelector(".weights").replaceChildren(...sliders);
    form.elements.scoring.replaceChildren(...Object.keys(verdict.winners).map((method) => new Option(method)));
    form.elements.scoring.value = verdict.scoring;
    controls.hidden = false;
    show(reply);
  });
}

function open(text) {
  controls.hidden = true;
  try {
    saved = JSON.parse(text);
  } catch (error) {
    return report(section, `The file is not JSON (${error.message}). Save a verdict with \`--json\`.`);
  }
  restore();
}

async function copy() {
  try {
    await navigator.clipboard.writeText(settings.value);
    status.textContent = "Copied.";
  } catch {
    // A page served over plain HTTP has no clipboard.
    settings.focus();
    settings.select();
    status.textContent = "Selected: press Ctrl+C to copy.";
  }
}

export function start() {
  onFile(section, open);
  controls.addEventListener("input", () => ask({ verdict: saved, scoring: form.elements.scoring.value, weights }, show));
  section.querySelector(".restore").addEventListener("click", restore);
  section.querySelector(".copy").addEventListener("click", copy);
}
