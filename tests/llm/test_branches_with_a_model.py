"""The whole path: real branches, a real sandbox, and the stand-in as the model."""

from tests.support.model_server import answer
from tests.support.repos import PYTEST

HEADER = "from sizes import size\n\n\n"


def module(expression):
    return {"sizes.py": f'def size(number):\n    """How big it is."""\n    return {expression}\n'}


def test_the_model_sees_no_names_and_leaves_the_gate_alone(repo, server, tmp_path):
    repo.commit(module("number") | {"test_sizes.py": f"{HEADER}def test_positive():\n    assert size(2) == 2\n"})
    repo.branch("agent/right", module("abs(number)"))
    repo.branch("agent/wrong", module("int(number)"))
    (tmp_path / "issue.md").write_text("A size is never negative.\n")
    server.script = lambda question: answer("A")

    verdict = repo.verdict(
        *("--issue-file", tmp_path / "issue.md", "--test", PYTEST, "--min-score", "70"),
        *("--llm-url", server.url, "--llm-model", "small", "agent/wrong", "agent/right"),
        env={"JUDGE_LLM_KEY": "sk-not-a-real-key"},
    )

    assert verdict["review"]["tokens"] == 200
    assert len({(row["standing"], row["composite"], row["gate"]) for row in verdict["ranking"]}) == 1
    assert verdict["rows"]["agent/wrong"]["gate"] is True
    assert {question.headers["Authorization"] for question in server.questions} == {"Bearer sk-not-a-real-key"}
    assert not any("agent/" in question.text for question in server.questions)
    assert "sk-not" not in str(verdict)
