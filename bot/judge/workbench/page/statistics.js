import { drawCurve, drawDistribution } from "./charts.js";
import { Panel, paragraphs } from "./page.js";

const SAVE_AS_CSV = "In Excel, use Save As and choose the format CSV UTF-8. Save JSON as UTF-8.";
const MOST_SHOWN = 100_000; // characters; a browser takes minutes to lay out megabytes in a box

function connect(id, { example, options, draw }) {
  const section = document.getElementById(id);
  const form = section.querySelector("form");
  const figure = section.querySelector("figure");
  const link = section.querySelector("[download]");
  const columns = section.querySelector("details");
  const panel = new Panel(section);
  let shown = null;
  const redraw = () => shown && figure.clientWidth && draw(figure, shown);
  const box = form.elements.text;
  const { placeholder } = box;
  let unshown = ""; // the data, where it is too long for the box
  const hold = (text, name) => {
    unshown = text;
    box.required = !text;
    box.placeholder = text ? `${name} is too long to show here. Type to replace it.` : placeholder;
  };
  const use = (text, name = "") => {
    const fits = text.length <= MOST_SHOWN;
    box.value = fits ? text : "";
    hold(fits ? "" : text, name.replaceAll("`", ""));
    form.requestSubmit();
  };

  const show = (reply) => {
    shown = reply;
    paragraphs(section.querySelector(".summary"), reply.summary);
    redraw();
    URL.revokeObjectURL(link.href);
    const receipt = `${JSON.stringify(reply.receipt, null, 2)}\n`;
    link.href = URL.createObjectURL(new Blob([receipt], { type: "application/json" }));
  };
  const refuse = (problem) => {
    panel.clear(problem);
    if (columns && problem.includes("Choose columns")) columns.open = true;
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    panel.ask({ text: unshown || box.value, ...options(form.elements) }, show, refuse);
  });
  form.addEventListener("input", ({ target }) => {
    if (target === panel.picker) return;
    if (target === box) {
      panel.picker.value = ""; // the text is no longer the file's
      hold("");
    }
    panel.outdate("The input has changed, so the result below is out of date.");
  });
  box.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text");
    if (text.length <= MOST_SHOWN) return;
    event.preventDefault();
    panel.picker.value = "";
    use(text, "What you pasted");
  });
  section.querySelector(".example").addEventListener("click", () => {
    const own = !["", example.join("\n")].includes(box.value.trim());
    if (own) return panel.warn("Your data is still in the box. Empty the box to use the example.");
    for (const heading of section.querySelectorAll("details input")) heading.value = "";
    use(example.join("\n"));
  });
  panel.onFile({ remedy: SAVE_AS_CSV, use });
  new ResizeObserver(redraw).observe(section);
}

export function start() {
  const outcome = (passes) => (passes ? "pass" : "fail");
  connect("compare", {
    example: ["task,a,b", ...Array.from({ length: 80 }, (_, i) => `${i + 1},${outcome(i % 4)},${outcome(i % 7 > 2)}`)],
    options: ({ confidence, resamples, seed, first, second }) => ({
      confidence: confidence.valueAsNumber,
      resamples: resamples.valueAsNumber,
      seed: seed.valueAsNumber,
      columns: first.value || second.value ? [first.value, second.value] : null,
    }),
    draw: drawDistribution,
  });
  connect("pass-at-k", {
    example: ["task,samples,correct", ...[3, 0, 12, 1, 7, 2, 0, 18].map((correct, i) => `${i + 1},20,${correct}`)],
    options: ({ k }) => ({ k: k.valueAsNumber }),
    draw: drawCurve,
  });
}
