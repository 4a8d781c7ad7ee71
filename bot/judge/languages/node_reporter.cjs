// A JUnit reporter for `node --test` and for Jest that names each test by its file and titles, as Vitest's does.
const { writeFileSync } = require("fs");
const { relative, resolve } = require("path");

const report = process.env.JUNIT_XML;
const cases = [];
const clean = (text) => String(text).replace(/\x1b\[[0-9;]*m/g, "").replace(/[\x00-\x08\x0b-\x1f\ufffe\uffff]/g, " ");
const quote = (text) => `"${clean(text).replace(/[&<>"\n]/g, (char) => `&#${char.charCodeAt(0)};`)}"`;
const thrown = (log) => (clean(log).match(/\b\w*Error\b( \[\w+\])?: .*|Cannot find module .*/) || [log])[0];

function add(file, titles, outcome, message = "") {
  const path = relative(process.cwd(), file || ".");
  const [classname, name] = titles.length ? [path, titles.join(" > ")] : ["", path];
  const result = outcome ? `<${outcome} message=${quote(String(message).slice(0, 1000))}/>` : "";
  cases.push(`<testcase classname=${quote(classname)} name=${quote(name)} file=${quote(path)}>${result}</testcase>\n`);
}

const write = () => writeFileSync(report, `<testsuite>\n${cases.join("")}</testsuite>\n`);

async function* forNode(events) {
  const titles = [];
  const logs = {};
  let top; // a helper may declare a test, so only the outermost one tells the file
  for await (const { type, data } of events) {
    if (type === "test:stderr") {
      logs[resolve(data.file)] = ((logs[resolve(data.file)] || "") + data.message).slice(-5000);
      yield data.message;
    } else if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
      if (!data.nesting) top = data.file;
    } else if (type === "test:pass" || type === "test:fail") {
      const { error, type: kind } = data.details;
      const cause = error && (error.cause instanceof Object ? error.cause : error);
      const named = [...titles.slice(0, data.nesting), data.name];
      if (data.file && resolve(data.name) === data.file) {
        if (error) add(data.file, [], "error", thrown(logs[data.file] || error.message));
      } else if (data.skip || data.todo) {
        add(top, named, "skipped");
      } else if (error && !(kind === "suite" && error.failureType === "subtestsFailed")) {
        const name = cause.code === "ERR_ASSERTION" ? "AssertionError" : cause.name;
        add(top, named, "failure", `${name}: ${cause.message}`);
        yield `FAILED ${named.join(" > ")}: ${cause.message}\n`;
      } else if (kind !== "suite") {
        add(top, named);
      }
    }
  }
  write();
}

class ForJest {
  onRunComplete(_, { testResults: files }) {
    for (const { testFilePath: file, testExecError, failureMessage, testResults } of files) {
      if (testExecError) add(file, [], "error", thrown(failureMessage || testExecError.message));
      for (const { ancestorTitles, title, status, failureMessages } of testResults) {
        const outcome = { passed: "", failed: "failure" }[status] ?? "skipped";
        add(file, [...ancestorTitles, title], outcome, failureMessages[0]);
      }
    }
    write();
  }
}

module.exports = process.execArgv.includes("--test") ? forNode : ForJest;
