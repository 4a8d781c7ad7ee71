"""What is no candidate's doing: a flaky test, a set-up that was not given, content that cannot be had."""

import http.server
import threading
from collections import Counter

import pytest

from tests.languages.toolchains import require
from tests.support.durations import BASE, CODE, FIX, SUITE, TESTS, TWO_PARTS, contest, judge, rows, source

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n"


@pytest.mark.parametrize("changed", ["state.py", "tests/state.py"], ids=["by its code", "by its tests"])
def test_a_test_that_is_flaky_on_the_base_is_held_only_against_one_that_always_fails_it(repo, changed):
    failing_runs, runs = {"base": range(2, 99, 3), "always": range(99), "bad_luck": range(3)}, Counter()

    class Weather(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            self.send_response(500 if runs[name] in failing_runs[name] else 200)
            runs[name] += 1
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Weather) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flaky = f"""
            import http.client, state

            def test_weather():
                connection = http.client.HTTPConnection("127.0.0.1", {server.server_port})
                connection.request("GET", "/" + state.NAME)
                assert connection.getresponse().status == 200
        """
        rivals = {name: {changed: f"NAME = {name!r}\n"} for name in ("always", "bad_luck")}
        base = {changed: "NAME = 'base'\n", CODE: BASE[CODE], "tests/test_weather.py": flaky}
        verdict = contest(repo, rivals, "--test-network", base=base)
        server.shutdown()
    assert {row.label: (row.gate, "flaky" in row.flags) for row in verdict.ranking} == {
        "bad_luck": (True, True),
        "always": (False, False),
    }


def test_a_test_command_of_ones_own_gets_the_set_up_that_it_needs(repo):
    require("npm")
    base = {
        "package.json": '{"devDependencies": {"same": "file:tools/same"}}',
        "tools/same/package.json": '{"name": "same", "version": "1.0.0"}',
        "tools/same/index.js": "module.exports = require('node:assert').equal;",
        "one.js": "module.exports = 1;",
        "one.test.js": "require('node:test')('is one', () => require('same')(require('./one'), 1));",
    }
    verdict = contest(repo, {"two": {"one.js": "module.exports = 2;"}}, base=base, test="node --test")
    assert verdict.procedures[0].setup.startswith("npm install")
    assert verdict.ranking[0].summary.startswith("Breaks `is one`")


def test_a_set_up_that_was_left_out_and_would_not_help_is_mentioned(repo):
    require("npm")
    base = {
        "package.json": '{"scripts": {"prepare": "exit 1"}, "dependencies": {"same": "file:same"}}',
        "same/package.json": '{"name": "same", "version": "1.0.0"}',
        "a.test.js": "const test = require('node:test'); test('a', () => {}); test('b', () => require('absent'));",
    }
    verdict = contest(repo, {"docs": {"README.md": "More"}}, base=base, test="node --test")
    assert verdict.ranking[0].gate
    assert any(warning.startswith("No set-up ran") for warning in verdict.warnings)


def test_content_that_cannot_be_had_is_named_and_a_change_to_it_waits(repo):
    def link(commit):
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},private")
        repo.git("commit", "-q", "-m", "Link")

    repo.commit(BASE | {"big.bin": POINTER % "aa", ".gitattributes": "*.bin filter=lfs\n"})
    link("1" * 40)
    (repo.path / "private").mkdir()
    repo.branch("data", {"big.bin": POINTER % "bb"})
    repo.branch("fix", {CODE: source(FIX)})
    repo.git("switch", "-q", "-c", "bump")
    link("2" * 40)
    repo.git("switch", "-q", "main")
    verdict = judge(repo, "data", "bump", "fix")
    found = rows(verdict)
    assert {label: row.gate_state for label, row in found.items()} == {
        "data": "pending",
        "bump": "pending",
        "fix": "success",
    }
    assert "`big.bin`" in found["data"].gate_reason
    assert "`private`" in found["bump"].gate_reason
    warnings = " ".join(verdict.warnings)
    assert "without `big.bin`: its content is in Git LFS" in warnings
    assert "without `private`: `.gitmodules` gives no address" in warnings


def test_a_command_for_a_few_files_that_runs_nothing_gives_way_to_the_whole_suite(repo):
    rivals = {"tested": {CODE: source(FIX), SUITE: TESTS + TWO_PARTS}}
    (row,) = contest(repo, rivals, "--test-some", "pytest --no-such-option $JUDGE_TEST_FILES").ranking
    assert row.composite >= 90 and "unproven" not in row.flags
