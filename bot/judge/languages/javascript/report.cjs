// Collects results and writes them as JUnit XML. A test is named by its file and titles.
// These files run on the project's own Node, which may be old, so they use no recent syntax.
const { existsSync, realpathSync, writeFileSync } = require("fs");
const { relative, resolve } = require("path");

const report = process.env.JUNIT_XML;
const tree = realpathSync(process.env.JUDGE_TREE);
const cases = [];
const counts = new Map();
const clean = (text) => String(text).replace(/\x1b\[[0-9;]*m/g, "").replace(/[\x00-\x08\x0b-\x1f\ufffe\uffff]/g, " ");
const quote = (text) => `"${clean(text).replace(/[&<>"\n]/g, (char) => `&#${char.charCodeAt(0)};`)}"`;
const thrown = (log) => (clean(log).match(/\b\w*Error\b( \[\w+\])?: .*|Cannot find module .*/) || [log])[0];

const frames = (stack) => String(stack).split("\n").filter((line) => /^\s+at /.test(line)).slice(0, 20).join("\n");

function described(error) {
  if (!(error instanceof Object)) return error;
  // An error that comes from another process may have lost its name.
  const name = error.code === "ERR_ASSERTION" ? "AssertionError" : error.name || String(error.stack).split(":")[0];
  return `${name}: ${error.message}\n${frames(error.stack)}`;
}

// With no titles, the case stands for the whole file. Returns it, for an outcome that is known only later.
function add(file, titles, outcome = "", message = "") {
  const path = relative(tree, file || ".");
  const name = titles.join(" > ");
  const count = (counts.get(`${path}\0${name}`) || 0) + 1;
  counts.set(`${path}\0${name}`, count);
  cases.push({ path, name: name && count > 1 ? `${name} #${count}` : name, outcome, message });
  return cases[cases.length - 1];
}

function write() {
  const lines = cases.map(({ path, name, outcome, message }) => {
    const stack = quote(frames(clean(message))).slice(1, -1);
    const result = outcome ? `<${outcome} message=${quote(String(message).slice(0, 1000))}>${stack}</${outcome}>` : "";
    const names = `classname=${quote(name && path)} name=${quote(name || path)} file=${quote(path)}`;
    return `<testcase ${names}>${result}</testcase>\n`;
  });
  // One step may start several runners, as in a monorepo.
  const target = existsSync(report) ? report.replace(/\.xml$/, `-${process.pid}.xml`) : report;
  writeFileSync(target, `<testsuite>\n${lines.join("")}</testsuite>\n`);
}

const titles = [];
const logs = {};
let top; // a helper may declare a test, so only the outermost one tells the file

// Takes an event of `node:test`, and returns what the log should say of it.
function addNodeEvent(type, data) {
  if (type === "test:stderr") {
    logs[resolve(data.file)] = ((logs[resolve(data.file)] || "") + data.message).slice(-5000);
    return data.message;
  }
  if (type === "test:start") {
    titles.splice(data.nesting, Infinity, data.name);
    if (!data.nesting) top = data.file;
  } else if (type === "test:pass" || type === "test:fail") {
    const { error, type: kind } = data.details;
    const named = [...titles.slice(0, data.nesting), data.name];
    if (data.file && resolve(data.name) === data.file) {
      if (error) add(data.file, [], "error", thrown(logs[data.file] || error.message));
    } else if (data.skip || data.todo) {
      add(top, named, "skipped");
    } else if (error && !(kind === "suite" && error.failureType === "subtestsFailed")) {
      const message = described(error.cause instanceof Object ? error.cause : error);
      add(top, named, "failure", message);
      return `FAILED ${named.join(" > ")}: ${message}\n`;
    } else if (kind !== "suite") {
      add(top, named);
    }
  }
  return "";
}

module.exports = { add, addNodeEvent, clean, described, thrown, tree, write };
