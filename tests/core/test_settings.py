import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.errors import InputError
from judge.settings import OPTIONS, Settings, apply
from judge.settings.file import parse_settings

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
