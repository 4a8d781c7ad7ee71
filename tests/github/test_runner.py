"""The runner reads commands from our log: `##[x]` anywhere in a line, `::x::` after blanks, and a CR ends a line."""

import base64
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from judge.github.runner import MAX_ANNOTATIONS, Log, write_outputs
from judge.types.analysis import Finding
from judge.types.verdict import RankedScorecard, Standing

TOKEN = "ghs_canaryToken0123456789"
PIECES = ["::", ":", "##[", "#", "[", "error", "add-mask", "\r", "\n", "\u2028", "\x85", " ", "`", "%0A", ",", TOKEN]
HOSTILE = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def printed(write):
    stream = io.StringIO(newline="")
    write(Log(stream, [TOKEN]))
    text = stream.getvalue()
    assert TOKEN not in text and "##[" not in text
    return text.splitlines()


def row(*findings, label="#2"):
    return RankedScorecard(
        label=label, standing=Standing.ELIGIBLE, dimensions={}, rank=1, composite=1, findings=findings
    )


@given(HOSTILE)
def test_progress_is_never_a_command(sentence):
    (line,) = printed(lambda log: log.info(sentence))
    assert not line.lstrip().startswith("::")


@given(HOSTILE, HOSTILE, HOSTILE)
def test_an_annotation_is_one_command_with_our_properties_only(path, message, label):
    finding = Finding(dimension="security", rule="B602", path=path, line=7, message=message, severity="high")
    (line,) = printed(lambda log: log.findings(row(finding, label=label)))
    assert re.fullmatch(r"::warning file=[^:,]*,line=7,title=[^:,]*::.*", line)
    assert not re.search("%(?!25|3A|2C)", line)


def test_the_gravest_findings_are_annotated():
    findings = [Finding(dimension="readability", rule="E", path="a.py", line=n, message="m") for n in range(1, 30)]
    findings.append(Finding(dimension="security", rule="S", path="a,b.py", line=3, message="`eval`", severity="high"))
    lines = printed(lambda log: log.findings(row(*findings)))
    assert lines[0] == "::warning file=a%2Cb.py,line=3,title=#2%3A security (S)::eval"
    assert len(lines) == MAX_ANNOTATIONS


def test_the_token_is_hidden_as_git_sends_it_too():
    header = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    assert printed(lambda log: log.error(f"Basic {header}")) == ["::error::Basic ***"]


def test_a_value_cannot_add_an_output(tmp_path):
    value = "a\nEOF\ngate=true"
    write_outputs(tmp_path / "output", {"recommended": value})
    first, *middle, last = (tmp_path / "output").read_text().splitlines()
    assert first == f"recommended<<{last}" and "\n".join(middle) == value and len(last) == 32
