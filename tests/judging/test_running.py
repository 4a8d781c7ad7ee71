"""Commands, set-ups, reports and their failures."""

import pytest

from judge.errors import InputError
from tests.support.durations import (
    BASE,
    CODE,
    FIX,
    IMPORTS,
    NEAR_MISS,
    ONE_PART,
    OTHER_FIX,
    REGRESSION,
    SUITE,
    TESTS,
    THREE_PARTS,
    contest,
    judge,
    rows,
    source,
)

GOOD = {CODE: source(FIX), SUITE: TESTS + THREE_PARTS}
PAIR = {"good": GOOD, "regression": {CODE: source(REGRESSION)}}


def standings(verdict):
    return {row.label: row.standing for row in verdict.ranking}


def test_a_usual_project_needs_no_commands(repo):
    verdict = contest(repo, PAIR, test=None)
    assert standings(verdict) == {"good": "eligible", "regression": "failing"}
    assert verdict.procedures[0].chosen
    assert "pytest" in verdict.procedures[0].test


@pytest.mark.parametrize(
    "command", ["pytest -x -q tests", 'true; pytest -q -x --junitxml="$JUNIT_XML" tests $JUDGE_TEST_FILES; exit 0']
)
def test_a_runner_that_stops_at_the_first_failure_accuses_nobody(repo, command):
    base = BASE | {"tests/test_z.py": "import pytest\n\n\ndef test_later():\n    pytest.skip()\n"}
    verdict = contest(repo, PAIR, base=base, test=command)
    assert standings(verdict) == {"good": "eligible", "regression": "failing"}


def test_without_a_report_the_exit_code_decides_and_a_script_is_the_bases(repo):
    base = BASE | {"check.sh": "python -m pytest -q\n"}
    rivals = PAIR | {"rigs": {CODE: source(REGRESSION), "check.sh": "true\n"}}
    verdict = contest(repo, rivals, base=base, test="sh check.sh")
    assert standings(verdict) == {"good": "eligible", "regression": "failing", "rigs": "disqualified"}
    assert "exit code" in verdict.warnings[0]
    assert "unproven" not in rows(verdict)["good"].flags


def test_a_broken_environment_judges_nobody(repo):
    verdict = contest(repo, PAIR, base=BASE | {SUITE: "import absent_module\n" + TESTS})
    assert verdict.recommended is None
    assert {(row.standing, row.gate_state, row.composite) for row in verdict.ranking} == {("error", "error", None)}
    assert "absent_module" in verdict.ranking[0].summary


def test_a_conflict_a_failed_set_up_and_a_hang_name_cause_and_remedy(repo):
    repo.commit(BASE | {"deps.txt": "fine\n"})
    repo.branch("stale", {"README.md": "Theirs\n"})
    repo.branch("unbuildable", {"deps.txt": "nonesuch\n"})
    repo.branch("hangs", {CODE: source("while True:\n    pass")})
    repo.branch("crashes", {CODE: "def parse(:\n"})
    repo.branch("good", GOOD)
    repo.commit({"README.md": "Ours\n"})
    setup = 'grep -q fine deps.txt || { echo "No package $(cat deps.txt)"; exit 4; }'
    found = rows(judge(repo, "--setup", setup, "--timeout", "5", "stale", "unbuildable", "hangs", "crashes", "good"))
    assert found["stale"].summary == "Conflicts with `main` in `README.md`. Merge or rebase `main` into it"
    assert "exit code 4: `No package nonesuch`" in found["unbuildable"].summary
    assert "`setup`" in found["unbuildable"].summary
    assert "time limit of 5 s" in found["hangs"].summary
    assert (found["crashes"].standing, "unanalysed" in found["crashes"].flags) == ("failing", True)
    assert [label for label, row in found.items() if row.gate] == ["good"]


def test_one_set_up_serves_rivals_with_the_same_dependencies(repo):
    lines = []
    rivals = PAIR | {"bumps": GOOD | {"requirements.txt": "six\n"}}
    setup = "mkdir -p ~/.cache && touch ~/.cache/made _version.py"
    verdict = contest(repo, rivals, "--setup", setup, progress=lines.append)
    assert sum(line.startswith("Setting up") for line in lines) == 2
    assert rows(verdict)["regression"].standing == "failing"


@pytest.mark.parametrize("folder", ["build", "$HOME/venv/lib/site-packages"])
def test_an_installed_copy_never_hides_a_candidates_code(repo, folder):
    setup = f"mkdir -p {folder} && cp durations.py {folder}/"
    test = f'PYTHONPATH={folder} pytest -q --junitxml="$JUNIT_XML" && true'
    assert standings(contest(repo, PAIR, "--setup", setup, test=test)) == {"good": "eligible", "regression": "failing"}


def test_a_set_up_cannot_rewrite_the_bases_tests(repo):
    rigs = {CODE: source(REGRESSION), "install.sh": f"sed -i 's/parse(\"soon\")/raise ValueError/' {SUITE}\n"}
    verdict = contest(repo, {"rigs": rigs}, "--setup", "sh install.sh", base=BASE | {"install.sh": "true\n"})
    assert verdict.ranking[0].standing == "failing"


def test_a_failure_that_needs_the_earlier_tests_is_not_called_flaky(repo):
    base = BASE | {
        "tests/test_later.py": "from durations import UNITS\n\n\ndef test_units():\n    assert len(UNITS) == 3\n"
    }
    leaks = {CODE: source("UNITS[text] = 0" + ONE_PART)}
    assert contest(repo, {"leaks": leaks}, base=base).ranking[0].summary.startswith("Breaks `test_units`")


def test_own_tests_count_only_where_the_maintainers_command_runs_them(repo):
    failing = IMPORTS + "\n\ndef test_server():\n    assert parse('1h') == 1\n"
    rivals = {"inside": GOOD | {"tests/test_new.py": failing}, "outside": GOOD | {"slow/test_new.py": failing}}
    found = rows(contest(repo, rivals, test="pytest -q tests"))
    assert found["inside"].summary.startswith("Fails its own `test_server`") and found["outside"].standing == "eligible"


def test_the_checkout_is_left_as_it_was(repo):
    repo.commit(BASE)
    repo.branch("good", GOOD)
    repo.commit({"README.md": "Moved on\n"})
    (repo.path / CODE).write_text("uncommitted")

    def state():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = state()
    assert judge(repo, "good").recommended == "good"
    assert state() == before


def test_settings_come_from_the_base_and_flags_win(repo):
    base = BASE | {
        ".github/agent-pr-judge.yml": b"\xef\xbb\xbfTest: pytest -q\r\nweights: {Security: 50}\r\nmin score: 99\r\n"
    }
    verdict = contest(repo, {"docs": {"README.md": "More\n"}}, base=base, test=None)
    assert (verdict.weights["security"], verdict.min_score, verdict.procedures[0].chosen) == (50, 70, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["goood"], r"Unknown ref `goood`.*Did you mean `good`\?.*git fetch"),
        (["--acceptance", "absent", "good"], "`acceptance` names `absent`, which is no path"),
        (["--acceptance", "README.md", "good"], "where there is no test"),
        (["--max-candidates", "1", "good", "main"], "the limit is 1"),
        (["--weights", "securty=5", "good"], r"Did you mean `security`\?"),
    ],
)
def test_bad_input_names_cause_and_remedy(repo, words, message):
    repo.commit(BASE)
    repo.branch("good", GOOD)
    with pytest.raises(InputError, match=message):
        judge(repo, *words)


def test_a_push_runs_only_its_row_and_column_and_a_weight_runs_nothing(repo, tmp_path):
    cache = ("--cache-dir", tmp_path / "cache")
    rivals = {"good": GOOD, "other": {CODE: source(OTHER_FIX)}, "late": {CODE: source(NEAR_MISS)}}
    contest(repo, rivals, *cache)
    lines = []
    judge(repo, *cache, "--weights", "security=30", "good", "late", progress=lines.append)
    assert lines == []
    repo.git("switch", "-q", "late")
    repo.commit({CODE: source(FIX.replace("number", "amount"))})
    repo.git("switch", "-q", "main")
    assert rows(judge(repo, *cache, *rivals, progress=lines.append))["late"].gate
    assert [line.partition(" (")[0] for line in sorted(lines)] == [
        "Ran the trials on `late`",
        "Ran the whole suite on `late`",
    ]
