import argparse
import shlex

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.cli import issue
from judge.cli.options import given_settings
from judge.errors import InputError
from judge.settings import OPTIONS, Settings, apply
from judge.settings.file import parse_settings
from judge.settings.flags import reproduce_flags
from judge.settings.ranking import METHODS
from judge.types.verdict import DIMENSIONS

CLEAN = "min-score: 70\nimage: python:3.10\nweights:\n  edge_cases: 30\n  security: 5\n"


def load(content):
    return apply(Settings(), parse_settings(content, "settings.yml"), "`settings.yml`")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.rstrip().encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        b"---\nMin Score: '70'  \nIMAGE: python:3.10\nWeights: Edge cases = 30; security: 5\n".replace(b"y: 5", b"y=5"),
        b"min_score: 70.0\nimage: python:3.10\ntest:\nweights: {edge-cases: 30, security: 5}\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content):
    assert load(content) == load(CLEAN.encode())
    assert (load(content).min_score, load(content).weights["edge_cases"]) == (70, 30)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"min-scor: 70", r"`min-scor` is not a setting\. Did you mean `min-score`\?"),
        (b"scoring: copland", r"`scoring`.*Did you mean `copeland`\?"),
        (b"min-score: 170", "`170` is not a number from 0 to 100"),
        (b"timeout: nan", "`nan` is not a number"),
        (b"test: a\ntest: b", "line 2.*given twice"),
        (b"min-score: 1\nmin_score: 2", "given twice"),
        (b"test: [a", "not valid YAML at line 1"),
        (b"- a", "must be a mapping"),
        (b"weights: correctness=0,5", "`5` is not of the form"),
        ("test: a".encode("utf-16"), "not UTF-8"),
        (b"test: " + b"[" * 5000, "not valid YAML"),
        (b"projects: [{path: a}]", r"Did you mean `paths`\?"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        load(content)


VALUES = st.recursive(
    st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
)


@pytest.mark.parametrize("name", OPTIONS)
@given(value=VALUES)
def test_any_value_is_taken_or_refused_by_name(name, value):
    try:
        assert isinstance(apply(Settings(), {name: value}, "the inputs"), Settings)
    except InputError as error:
        assert f"`{name}`" in str(error)


# argparse before Python 3.13 drops a value that is `--` alone.
WORD = st.text("abcXYZ09-_/.*", min_size=1, max_size=6).filter(lambda word: word != "--")
NUMBER = st.floats(0.5, 100).map(repr)
SHELL = st.text("ab -'\"$&\n\\é", max_size=12).filter(lambda text: text.strip() != "--")
SERVICE = st.fixed_dictionaries(
    {"image": WORD}, optional={"env": st.dictionaries(WORD, SHELL), "ready": SHELL, "port": st.just("5432")}
)
TYPED = {
    "search": st.sampled_from(["0", "5"]),
    "require-proof": st.sampled_from(["true", "false"]),
    **dict.fromkeys(("setup", "test", "test-some"), SHELL),
    **dict.fromkeys(("image", "container-network"), WORD),
    **dict.fromkeys(("timeout", "setup-timeout", "min-score", "llm-timeout"), NUMBER),
    **dict.fromkeys(("max-candidates", "max-processes", "llm-max-calls"), st.integers(16, 200).map(str)),
    **dict.fromkeys(("max-memory", "max-disk"), st.floats(0.1, 64).map("{:.4f} GB".format)),
    **dict.fromkeys(("require-recommended", "require-approval", "test-network", "drafts"), st.booleans().map(str)),
    **dict.fromkeys(
        ("acceptance", "authors", "ignore-authors", "labels", "ignore-labels", "trusted-authors"),
        st.lists(WORD, max_size=2),
    ),
    "branch-patterns": WORD.map(lambda word: word + "{issue}"),
    "env": st.sampled_from([",", "A", "A B"]),
    "services": st.lists(SERVICE, max_size=2),
    "sandbox": st.sampled_from(["auto", "container"]),
    "forks": st.sampled_from(["trusted", "all"]),
    "suite": st.sampled_from(["full", "affected"]),
    "scoring": st.sampled_from(METHODS),
    "weights": st.dictionaries(st.sampled_from(DIMENSIONS), NUMBER),
    "judgments": st.dictionaries(st.just("correctness/security"), st.sampled_from(["3", "1/3", "1/7"])),
}
SETTINGS = st.fixed_dictionaries({}, optional=TYPED)


def test_only_settings_that_change_no_verdict_or_name_a_model_are_left_out_of_its_command():
    left_out = {"jobs", "cache-dir", "comment", "comment-alone", "status-name", "agents", "llm-url", "llm-model"}
    assert set(OPTIONS) - set(TYPED) == left_out | {"projects"}  # which only the file can give


@hypothesis.settings(phases=[hypothesis.Phase.generate])  # shrinking so many settings takes minutes
@given(in_file=SETTINGS, inputs=SETTINGS)
def test_the_reproducing_flags_parse_back_to_the_same_settings(in_file, inputs):
    stored = apply(Settings(), in_file, "the file")
    settings = apply(stored, inputs, "the inputs")
    parser = argparse.ArgumentParser()
    issue.configure(parser)
    flags = given_settings(parser.parse_args(["a/b#1", *shlex.split(shlex.join(reproduce_flags(settings, stored)))]))
    assert apply(stored, flags, "the flags") == settings
    assert apply(Settings(), flags, "the flags") == settings  # also once the file is gone


def test_a_value_that_no_flag_can_hold_is_left_to_the_file():
    stored = load(b"labels: ['a, b']\ntimeout: 60\njobs: 1")
    assert reproduce_flags(stored, stored) == ["--timeout", "60"]
