"""What trials run in place of a candidate's code, and how they share a start."""

import difflib

from judge.evidence.base_files import BaseFiles
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.trials.versions import code_key, code_of, own_line
from judge.runner.batches import batches, joined, share_of
from judge.types.contest import FileChange, MergedCandidate
from judge.types.runs import Case, Outcome, Run, RunSpec, Suite, written

SUITE = Suite(base_tree="", image="", test="pytest")
BEFORE = "import re\n\n\ndef f(x):\n    # Old.\n    return x\n"


def candidate(body, **others):
    after = BEFORE.replace("    return x\n", body)
    blocks = difflib.SequenceMatcher(None, BEFORE.splitlines(), after.splitlines()).get_opcodes()
    added = tuple(line + 1 for kind, _, _, start, end in blocks if kind != "equal" for line in range(start, end))
    changes = [FileChange("lib.py", written(BEFORE), written(after), added)]
    changes += [FileChange(path, None, written(text)) for path, text in others.items()]
    return CandidateFiles(MergedCandidate(label="x", changes=tuple(changes)), SUITE, BaseFiles(frozenset(), {}.get))


def test_comments_and_a_changelog_make_no_other_version():
    plain = candidate("    y = x\n    return y\n")
    wordy = candidate("    # Why.\n\n    y = x\n    # And so.\n    return y\n", **{"CHANGES.md": "Fixed.\n"})
    assert code_key(plain) == code_key(wordy) != code_key(candidate("    z = x\n    return z\n"))
    assert [own_line(wordy.source_changes[0], line) for line in (5, 6, 7)] == [5, 8, 10]


def test_text_that_only_looks_like_a_comment_stays_and_so_does_a_template():
    body = '    return """\n# A heading\n\n"""\n'
    code = code_of(candidate(body, **{"lib/prompt.md": "Say hello.\n"}))
    assert body in code["lib.py"].text and "lib/prompt.md" in code


def spec(tag, **how):
    return RunSpec(suite=SUITE, code={}, command="pytest", test_files=(f"test{tag}.py",), tag=tag, batch="all", **how)


def test_made_up_inputs_run_last_and_never_share_a_start_that_has_the_network():
    specs = [spec("_a", made_up=True), spec("_c"), spec("_b")]
    (together,) = map(joined, batches(specs, connected=False))
    assert (together.test_files, together.made_up) == (("test_b.py", "test_c.py", "test_a.py"), True)
    assert [(each.test_files, each.made_up) for each in map(joined, batches(specs, connected=True))] == [
        (("test_a.py",), True),
        (("test_b.py", "test_c.py"), False),
    ]


def test_a_repeat_has_the_other_order():
    assert joined([spec("_a", attempt=1), spec("_b", attempt=1)]).test_files == ("test_b.py", "test_a.py")


def test_the_bases_tests_get_no_result_of_a_rivals():
    batch = [spec(""), spec("_j1")]
    run = Run(exit_code=1, cases=(Case("test", "old", Outcome.PASSED), Case("test_j1", "new", Outcome.FAILED)))
    assert [[case.name for case in share_of(run, each, batch).cases] for each in batch] == [["old"], ["new"]]
