import { Panel, element, paragraphs, prose } from "./page.js";

const MAX_WEIGHT = 1e6;

const section = document.getElementById("rank");
const form = section.querySelector("form");
const controls = section.querySelector(".controls");
const settings = section.querySelector(".settings");
const command = section.querySelector(".command");
const panel = new Panel(section);
let saved = null;
let fileName = "";

const heading = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
const figure = (value) => value?.toFixed(1) ?? "n/a";
const aside = (text) => element("small", {}, text);
const weightBoxes = () => [...controls.querySelectorAll("[type=number]")];
const quoted = (word) => (/^\w[\w.-]*$/.test(word) ? word : `'./${word.replaceAll("'", "'\\''")}'`);

// Each column's heading, and its cell for a row. The figure that gives the order comes first.
function columnsOf(verdict) {
  const before = new Map(saved.ranking.map((row) => [row.label, row.rank]));
  const rank = ({ label, rank }) => (before.get(label) === rank ? [rank] : [rank, aside(` (was ${before.get(label)})`)]);
  const score = (row, key) => {
    const override = verdict.overrides.find(({ label, dimension }) => label === row.label && dimension === key);
    const shown = figure(row.dimensions[key]?.score);
    return override ? [element("mark", {}, shown), aside(` overridden, was ${figure(override.original)}`)] : [shown];
  };
  const method = [heading(verdict.scoring), (row) => [row.method_score === null ? "n/a" : +row.method_score.toPrecision(6)]];
  return [
    ["Rank", rank],
    ["Candidate", (row) => [row.label]],
    ["Standing", (row) => [row.standing]],
    ...(verdict.scoring === "weighted" ? [] : [method]),
    [verdict.scoring === "weighted" ? "Score" : "Weighted", (row) => [figure(row.composite)]],
    ...Object.keys(verdict.weights).map((key) => [heading(key), (row) => score(row, key)]),
  ];
}

function drawTable({ verdict, notes }) {
  const columns = columnsOf(verdict);
  const groups = verdict.ranking.map((row) => {
    const cells = columns.map(([title, content]) => {
      const cell = element("td", {}, ...content(row));
      cell.dataset.heading = title;
      return cell;
    });
    const remarks = notes[row.label].map((note) =>
      element("tr", { className: "note" }, element("td", { colSpan: columns.length }, ...prose(note))),
    );
    const className = row.label === verdict.best ? "best" : "";
    return element("tbody", { className }, element("tr", {}, ...cells), ...remarks);
  });
  const head = element("tr", {}, ...columns.map(([title]) => element("th", { scope: "col" }, title)));
  section.querySelector("table").replaceChildren(element("thead", {}, head), ...groups);
}

function show(reply) {
  const { verdict } = reply;
  section.querySelector("h3").replaceChildren(...prose(verdict.problem));
  const method = verdict.scoring === "weighted" ? "" : verdict.explanation; // for weighted scores it repeats the table
  const summary = [reply.headline, verdict.justification, method, verdict.agreement];
  paragraphs(section.querySelector(".summary"), summary);
  paragraphs(section.querySelector(".cautions"), reply.cautions);
  drawTable(reply);
  settings.value = reply.settings;
  command.textContent = `judge rank ${quoted(fileName)} ${reply.flags}`;
  for (const status of section.querySelectorAll(".copied")) status.textContent = "";
}

// The box holds the weight. The slider is a quick way to change it.
function weightControl(key, value) {
  const limits = { min: 0, max: MAX_WEIGHT, step: "any", required: true };
  const box = element("input", { type: "number", id: `weight-${key}`, name: key, ...limits, value });
  const slider = element("input", { type: "range", ariaLabel: `${heading(key)} slider` });
  slider.addEventListener("input", () => (box.value = slider.value));
  box.addEventListener("input", fitSliders);
  return element("div", {}, element("label", { htmlFor: box.id }, heading(key)), box, slider);
}

// All sliders share a scale, on which the largest weight has room to double.
function fitSliders() {
  const boxes = weightBoxes().filter((box) => box.validity.valid);
  const room = 2 * Math.max(0, ...boxes.map((box) => box.valueAsNumber)) || 100;
  const unit = 10 ** Math.floor(Math.log10(room));
  const max = Math.min(unit * [1, 2, 5, 10].find((factor) => unit * factor >= room), MAX_WEIGHT);
  for (const box of boxes) Object.assign(box.nextSibling, { max, step: +(max / 100).toPrecision(3), value: box.value });
}

function rerank() {
  const wrong = weightBoxes().find((box) => !box.validity.valid);
  if (wrong) return panel.clear(`${heading(wrong.name)} needs a weight from 0 to 1,000,000.`);
  const weights = Object.fromEntries(weightBoxes().map((box) => [box.name, box.valueAsNumber]));
  panel.ask({ verdict: saved, scoring: form.elements.scoring.value, weights }, show);
}

function showWithOwnSettings(reply) {
  const { weights, winners, scoring } = reply.verdict;
  section.querySelector(".weights").replaceChildren(...Object.entries(weights).map((entry) => weightControl(...entry)));
  fitSliders();
  form.elements.scoring.replaceChildren(...Object.keys(winners).map((method) => new Option(method)));
  form.elements.scoring.value = scoring;
  controls.hidden = false;
  show(reply);
}

function open(text, name) {
  try {
    saved = JSON.parse(text);
  } catch {
    return panel.clear(`${name} is not a verdict: it is not JSON, or is cut short. Save one with \`--json\`.`);
  }
  fileName = name.slice(1, -1);
  panel.ask({ verdict: saved }, showWithOwnSettings, (problem) => panel.clear(problem.replace(/^`verdict`/, () => name)));
}

function copyOnClick(button, text, select) {
  const status = button.nextElementSibling;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text());
      status.textContent = "Copied.";
    } catch {
      // A page served over plain HTTP has no clipboard.
      select();
      status.textContent = "Selected: press Ctrl+C to copy.";
    }
  });
}

export function start() {
  const remedy = "A verdict is the JSON that `--json` prints, saved as UTF-8.";
  panel.onFile({ remedy, use: open, forget: () => (controls.hidden = true) });
  controls.addEventListener("input", rerank);
  section.querySelector(".restore").addEventListener("click", () => panel.ask({ verdict: saved }, showWithOwnSettings));
  copyOnClick(section.querySelector(".copy-command"), () => command.textContent, () => getSelection().selectAllChildren(command));
  copyOnClick(section.querySelector(".copy-settings"), () => settings.value, () => (settings.focus(), settings.select()));
}
