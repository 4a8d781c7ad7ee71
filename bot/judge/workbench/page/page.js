// What both views share. Text enters the page only as text nodes.

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/;
const SCREEN_NAMES = new Map([
  ["text", "The data"],
  ["body", "The data"],
  ["columns", "“Choose columns”"],
  ["confidence", "Confidence"],
  ["resamples", "Resamples"],
  ["seed", "Seed"],
  ["k", "Attempts (k)"],
  ["weights", "Weights"],
]);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The server's sentences mark other people's text as Markdown's code spans.
export function prose(sentence) {
  return sentence.split(CODE_SPAN).flatMap((part, index) => {
    const kind = ["words", "fence", "code"][index % 3];
    if (kind === "code") return [element("code", {}, part.replace(/^ (.*[^ ].*) $/, "$1"))];
    return kind === "words" ? [part] : [];
  });
}

// The server calls a field by its name in the API.
function inScreenWords(problem) {
  return problem
    .replace(/^In the request, /, "")
    .replace(/(?<=^|^Line \d+: )`(\w+)`/, (span, field) => SCREEN_NAMES.get(field) ?? span)
    .replace(/`columns`(?=\.$)/, SCREEN_NAMES.get("columns"));
}

export function paragraphs(parent, sentences) {
  parent.replaceChildren(...sentences.filter(Boolean).map((sentence) => element("p", {}, ...prose(sentence))));
}

async function post(route, body) {
  try {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    return await (await fetch(`api/${route}`, options)).json();
  } catch {
    return { error: "The server did not answer. Is `judge serve` still running?" };
  }
}

// A section's result, which is either the answer to what its form now holds, or marked as old, or gone.
export class Panel {
  #wanted = null; // the request or file whose answer may still be shown
  #busy = false;

  constructor(section) {
    this.section = section;
    this.result = section.querySelector(".result");
    this.picker = section.querySelector("[type=file]");
  }

  warn(problem) {
    this.section.querySelector("[role=alert]").replaceChildren(...prose(problem));
  }

  #mark(state, problem = "") {
    this.section.querySelector(".state").textContent = state;
    this.result.inert = Boolean(state);
    this.warn(problem);
  }

  outdate(text) {
    this.#wanted = null;
    this.#mark(this.result.hidden ? "" : text);
  }

  clear(problem = "") {
    this.#wanted = null;
    this.result.hidden = true;
    this.#mark("", problem);
  }

  // Sends one request at a time, so a dragged slider cannot flood the server.
  async ask(body, show, refuse = (problem) => this.clear(problem)) {
    this.#wanted = { body, show, refuse };
    this.#mark(this.result.hidden ? "Working…" : "Working… The result below is out of date.");
    if (this.#busy) return;
    this.#busy = true;
    let sent, reply;
    while (this.#wanted?.body && sent !== this.#wanted) {
      sent = this.#wanted;
      reply = await post(this.section.id, sent.body);
    }
    this.#busy = false;
    if (sent !== this.#wanted) return;
    if (reply.error) return sent.refuse(inScreenWords(reply.error));
    this.#mark("");
    this.result.hidden = false;
    sent.show(reply);
  }

  // `remedy` says how to save a file that is not text. `forget` is called as soon as another file is chosen.
  onFile({ remedy, use, forget = () => {} }) {
    this.picker.addEventListener("click", () => (this.picker.value = "")); // so that an edited file can be opened again
    this.picker.addEventListener("change", async () => {
      const [file] = this.picker.files;
      if (!file) return;
      this.clear();
      forget();
      this.#wanted = file;
      const name = `\`${file.name.replaceAll("`", "'")}\``;
      const { text, fault } = await read(file, remedy);
      if (this.#wanted !== file) return;
      if (!fault) return use(text, name);
      this.picker.value = ""; // its name must not stand beside other data
      this.clear(`${name} ${fault}`);
    });
  }
}

async function read(file, remedy) {
  if (file.size > MAX_FILE_BYTES) return { fault: "is larger than the limit of 8 MB." };
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    return text.trim() ? { text } : { fault: "is empty." };
  } catch {
    return { fault: `is not UTF-8 text. ${remedy}` };
  }
}
