// Runs an issue's statements inside the sandbox, on the project's own Node.js, and records each outcome.
import { appendFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { runInThisContext } from "node:vm";

const request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const report = join(process.env.JUDGE_OUT, request.record);
const show = (value) => inspect(value, { depth: 6, breakLength: Infinity });

const modules = [];
for (const path of request.modules) {
  try {
    modules.push([basename(path).split(".")[0], await import(pathToFileURL(resolve(path)))]);
  } catch {
    // It needs a build step or a browser.
  }
}

// Issues leave out their imports, or name the published package. A missing name is looked up in the project.
function find(name) {
  const plain = (text) => text.replace(/[^a-z]/gi, "").toLowerCase();
  for (const [, module] of modules) if (name in module) return module[name];
  for (const [, module] of modules) if (Object.hasOwn(module.default ?? {}, name)) return module.default[name];
  const named = modules.find(([file, module]) => plain(file) === plain(name) || module.default?.name === name);
  const whole = named ?? (request.packages.includes(name) ? modules[0] : undefined);
  return whole && (whole[1].default ?? whole[1]);
}

async function outcome(source) {
  const printed = [];
  console.log = (...values) => printed.push(values.map((each) => (typeof each === "string" ? each : show(each))).join(" "));
  try {
    const value = await runInThisContext(source, { timeout: 5000 });
    return { output: (value === undefined ? printed.join("\n") : show(value)).slice(0, 2000) };
  } catch (error) {
    return { raised: String(error?.name ?? "Error"), output: String(error?.message ?? error).slice(0, 2000) };
  }
}

globalThis.require = createRequire(resolve("index.js"));
for (const name of request.names) {
  if (!(name in globalThis) && find(name) !== undefined) globalThis[name] = find(name);
}
for (const [step, source] of request.steps.entries()) {
  appendFileSync(report, JSON.stringify({ step, ...(await outcome(source)) }) + "\n");
}
process.exit(0);
