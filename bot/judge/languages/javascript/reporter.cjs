// The reporter for `node --test`, Jest and Vitest.
const { add, addNodeEvent, described, thrown, write } = require("./report.cjs");

async function* forNode(events) {
  for await (const { type, data } of events) yield addNodeEvent(type, data);
  write();
}

// A file may run in several projects. Sorted, its tests get the same numbers each time.
const sorted = (files, key) => [...files].sort((a, b) => JSON.stringify([key(a)]).localeCompare(JSON.stringify([key(b)])));

function addVitestTask(file, titles, { mode, result, tasks }) {
  const { state, errors: [error] = [] } = result || {};
  if (tasks) {
    if (error) add(file, titles, "error", described(error));
    for (const task of tasks) addVitestTask(file, [...titles, task.name], task);
  } else {
    add(file, titles, state === "fail" ? "failure" : state === "pass" && mode !== "skip" ? "" : "skipped", described(error));
  }
}

class ForJestAndVitest {
  // Vitest 3 calls both of these.
  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task));
  }

  onFinished(files = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of sorted(files, (each) => [each.projectName, each.meta])) addVitestTask(file.filepath, [], file);
    write();
  }

  onRunComplete(_, { testResults: results }) {
    const files = sorted(results, (each) => each.displayName);
    for (const { testFilePath: file, testExecError, failureMessage, testResults } of files) {
      if (testExecError) add(file, [], "error", thrown(failureMessage || testExecError.message));
      for (const { ancestorTitles, title, status, failureMessages } of testResults) {
        const outcome = status === "passed" ? "" : status === "failed" ? "failure" : "skipped";
        add(file, [...ancestorTitles, title], outcome, failureMessages[0]);
      }
    }
    write();
  }
}

module.exports = process.execArgv.includes("--test") ? forNode : ForJestAndVitest;
