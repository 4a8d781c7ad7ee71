import pytest

from tests.support.model_server import ModelServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("JUDGE_LLM_KEY", raising=False)
    with ModelServer() as stand_in:
        yield stand_in
