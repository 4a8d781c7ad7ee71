import { drawCurve, drawDistribution } from "./charts.js";
import { asker, onFile, summarise } from "./page.js";

function connect(id, { example, options, draw }) {
  const section = document.getElementById(id);
  const form = section.querySelector("form");
  const figure = section.querySelector("figure");
  const link = section.querySelector("[download]");
  const ask = asker(section);
  let shown = null;
  const redraw = () => shown && figure.clientWidth && draw(figure, shown);
  const use = (text) => {
    form.elements.text.value = text;
    form.requestSubmit();
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask({ text: form.elements.text.value, ...options(form.elements) }, (reply) => {
      shown = reply;
      summarise(section, reply.summary);
      redraw();
      URL.revokeObjectURL(link.href);
      const receipt = `${JSON.stringify(reply.receipt, null, 2)}\n`;
      link.href = URL.createObjectURL(new Blob([receipt], { type: "application/json" }));
    });
  });
  section.querySelector(".example").addEventListener("click", () => use(example.join("\n")));
  onFile(section, use);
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
