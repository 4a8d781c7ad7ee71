// Runs statements inside the sandbox, on the project's own Node.js, and records each outcome.
import assert from "node:assert";
import { appendFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { runInThisContext } from "node:vm";

const request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const report = join(process.env.JUDGE_OUT, `watch${request.tag}.jsonl`);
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

const root = `${process.env.JUDGE_TREE}/`;
const tidy = (text) => text.split(root).join("").slice(0, 2000);

function placeOf(error) {
  const places = String(error?.stack).split(root).slice(1).map((rest) => /^[^:\s]+:\d+/.exec(rest)?.[0]);
  return places.find((place) => place && !/node_modules|\.judge\//.test(place)) ?? "";
}

function holds(check, value) {
  globalThis.judge_value = value;
  try {
    runInThisContext(check);
    return true;
  } catch (error) {
    if (error?.name !== "AssertionError") throw error;
    return false;
  }
}

async function outcome({ code, run, check }) {
  const printed = [];
  console.log = (...values) => printed.push(values.map((each) => (typeof each === "string" ? each : show(each))).join(" "));
  try {
    const value = await runInThisContext(run || code, { timeout: 5000 });
    if (check) return { value: tidy(show(value)), held: holds(check, value) };
    return { value: tidy(value === undefined ? printed.join("\n") : show(value)) };
  } catch (error) {
    return { type: String(error?.name ?? "Error"), raised: tidy(String(error?.message ?? error)), place: placeOf(error) };
  }
}

globalThis.require = createRequire(resolve("index.js"));
globalThis.judgeImport = (path) => import(path.startsWith(".") ? pathToFileURL(resolve(path)) : path);
for (const name of request.names) {
  if (!(name in globalThis) && find(name) !== undefined) globalThis[name] = find(name);
}
globalThis.assert ??= assert;
for (const step of request.steps) {
  appendFileSync(report, JSON.stringify({ id: step.id, ...(await outcome(step)) }) + "\n");
}
process.exit(0);
