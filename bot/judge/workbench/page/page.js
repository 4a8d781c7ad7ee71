// What both views share. Text enters the page only as text nodes.

const MAX_FILE_BYTES = 8 * 1024 * 1024;

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The server's sentences mark other people's text with backticks.
export function prose(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

export function summarise(section, sentences) {
  const paragraphs = sentences.filter(Boolean).map((sentence) => element("p", {}, ...prose(sentence)));
  section.querySelector(".summary").replaceChildren(...paragraphs);
}

export function report(section, problem) {
  section.querySelector("[role=alert]").replaceChildren(...prose(problem));
  section.querySelector(".result").hidden = Boolean(problem);
}

export function onFile(section, use) {
  const input = section.querySelector("[type=file]");
  input.addEventListener("click", () => (input.value = "")); // so that an edited file can be opened again
  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    if (file.size > MAX_FILE_BYTES) return report(section, "The file is larger than the limit of 8 MB.");
    let text;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    } catch {
      return report(section, "The file cannot be read as UTF-8. Save it as UTF-8.");
    }
    use(text);
  });
}

async function post(route, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    return await (await fetch(`api/${route}`, options)).json();
  } catch {
    return { error: "The server did not answer. Is `judge serve` still running?" };
  }
}

// Sends one request at a time, so a dragged slider cannot flood the server, and shows only the newest one's reply.
export function asker(section) {
  let next = null;
  let busy = false;
  return async (body, show) => {
    next = { body, show };
    if (busy) return;
    busy = true;
    let sent, reply;
    while (sent !== next) {
      sent = next;
      reply = await post(section.id, sent.body);
    }
    busy = false;
    report(section, reply.error ?? "");
    if (!reply.error) sent.show(reply);
  };
}
