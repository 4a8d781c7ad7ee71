// Preloaded with `--require`, it listens to the events by which Mocha, AVA, tape and `node:test` announce results.
// The command, its own reporter and its exit code stay as they are. TAP would not say which file a test is in.
const { EventEmitter } = require("events");
const { fileURLToPath } = require("url");
const { add, addNodeEvent, clean, described, tree, write } = require("./report.cjs");

let reporting = false;
function startReport() {
  if (reporting) return;
  reporting = true;
  // What the tests themselves start is not part of the report.
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || "").replace(/--require="?[^ ]*listener\.cjs"?/g, "");
  process.prependListener("exit", write);
}

function fail(test, outcome, message) {
  if (test.outcome !== "failure") Object.assign(test, { outcome, message });
}

const mochaCases = new Map();
function mocha(runner, type, test, error) {
  if (type === "start") {
    const goOn = (suite) => suite.bail(false).suites.forEach(goOn);
    goOn(runner.suite);
    startReport();
  } else if (type === "pass" || type === "pending" || type === "fail") {
    const titles = test.titlePath ? test.titlePath() : [test.fullTitle()];
    const file = test.file || (test.parent && test.parent.file);
    // A test that calls `done` twice passes and then fails.
    if (!mochaCases.has(test)) mochaCases.set(test, add(file, titles, type === "pending" ? "skipped" : ""));
    if (type === "fail") fail(mochaCases.get(test), test.type === "hook" ? "error" : "failure", described(error));
  }
}

// AVA wraps what a test throws in an error of its own, and keeps the original only as text.
function avaMessage(error) {
  const details = (error.formattedDetails || error.values || []).map((part) => `${part.label} ${part.formatted}`);
  const text = clean(details.join(" ")).replace(/\s+/g, " ");
  const raised = /^(?:Error thrown in|Rejected promise returned by) test.*?(\w*Error)\b.*? message: (['"`])(.*?)\2,/.exec(text);
  if (raised) return `${raised[1]}: ${raised[3]}`;
  const { name, message } = error.originalError || error;
  return details.length || error.assertion ? `AssertionError: ${message || ""} ${text}` : `${name}: ${message}`;
}

function ava({ type, testFile, title, err, skip, todo, knownFailing }) {
  const message = err && avaMessage(err);
  if (type === "test-passed") add(testFile, [title], knownFailing ? "skipped" : "");
  else if (type === "test-failed") add(testFile, [title], "failure", message);
  else if (type === "selected-test" && (skip || todo)) add(testFile, [title], "skipped");
  else if (/^(hook-failed|uncaught-exception|unhandled-rejection)$/.test(type)) add(testFile, [], "error", message);
}

// The outermost file of the project's that is declaring a test, passing over one that only loads the others.
function declaringFile() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 50;
  const frames = new Error().stack.split("\n");
  Error.stackTraceLimit = limit;
  const loader = frames.findIndex((frame) => /[( ](node:)?internal\/modules\//.test(frame));
  const places = frames.slice(0, loader < 0 ? undefined : loader).map((frame) => /((?:file:\/\/)?\/.*):\d+:\d+\)?$/.exec(frame));
  const paths = places.filter(Boolean).map(([, path]) => (path.startsWith("file:") ? fileURLToPath(path) : path));
  return paths.filter((path) => path.startsWith(`${tree}/`) && !/\/(node_modules|\.yarn)\//.test(path)).pop();
}

// tape does not catch what a test throws, so that ends the process.
let latest;
process.on("uncaughtExceptionMonitor", (error) => {
  if (latest && latest.outcome === "error") latest.message = described(error);
});

function tape(test, file, outer) {
  const titles = [...outer, test.name];
  let entry;
  test.once("prerun", () => {
    latest = entry = test._skip ? add(file, titles, "skipped") : add(file, titles, "error", "The test did not end.");
  });
  test.on("test", (subtest) => {
    if (entry && entry.outcome === "error") entry.outcome = ""; // a subtest that does not end answers for itself
    tape(subtest, file, titles);
  });
  test.on("end", () => {
    if (entry && entry.outcome === "error") entry.outcome = "";
  });
  test.on("result", (result) => {
    if (!entry || typeof result === "string" || result.ok || result.skip) return;
    const message = result.operator === "error" ? described(result.error) : `AssertionError: ${result.name}`;
    fail(entry, result.todo ? "skipped" : "failure", message);
  });
}

const emit = EventEmitter.prototype.emit;
EventEmitter.prototype.emit = function (type, first, second) {
  if (type === "_push" && first && typeof first.plan === "function") {
    startReport();
    tape(first, declaringFile(), []);
  } else if (typeof this.runSuite === "function" && this.suite && (!this.suite.parent || type !== "start")) {
    mocha(this, type, first, second);
  } else if (typeof type === "string" && type.startsWith("test:") && this.constructor.name === "TestsStream") {
    if (!process.env.NODE_TEST_CONTEXT) {
      startReport();
      addNodeEvent(type, first);
    }
  }
  const result = emit.apply(this, arguments);
  // AVA's own listener has just added the file's name to its worker's message.
  if (type === "message" && reporting && first && first.ava && first.ava.testFile) ava(first.ava);
  return result;
};

if (/\/(ava|ava\/(entrypoints\/)?cli\.m?js)$/.test(process.argv[1])) startReport();
