import json
import sys

import httpx
import msgspec
import pytest

from judge.cli.main import main
from judge.files import verdict_json
from judge.settings import Settings, apply
from judge.settings.file import parse_settings
from judge.settings.ranking import METHODS
from judge.stats import compare
from judge.workbench.app import MAX_BODY_BYTES
from tests.support.scorecards import card, judged

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def api(workbench):
    with httpx.Client(base_url=workbench, trust_env=False, timeout=60) as client:
        yield client


def test_a_comparison_has_the_librarys_receipt(api):
    a, b = [True] * 30 + [False] * 10, [True, False] * 20
    reply = api.post("api/compare", json={"a": a, "b": b, "seed": 5}).json()
    assert reply["receipt"] == json.loads(msgspec.json.encode(compare(a, b, seed=5)))
    assert sum(times for lead, times in reply["distribution"] if lead > 0) / 10_000 == reply["receipt"]["a_ahead"]
    table = "\ufeffa;b\r\n" + "\r\n".join(f"{x};{y}" for x, y in zip(a, b, strict=True))
    assert api.post("api/compare", json={"text": table, "seed": 5}).json() == reply


def test_pass_at_k_comes_with_its_curve(api):
    reply = api.post("api/pass-at-k", json={"tasks": [{"samples": 4, "correct": 1}], "k": 2}).json()
    assert (reply["receipt"]["pass_at_k"], reply["curve"]) == (0.5, [0.25, 0.5, 0.75, 1])


@pytest.mark.parametrize("method", METHODS)
def test_the_settings_that_it_offers_give_the_same_verdict_in_the_terminal(
    api, saved_verdict, method, tmp_path, capsys
):
    body = {"verdict": json.loads(saved_verdict), "scoring": method, "weights": {"correctness": 0, "edge_cases": 0.5}}
    reply = api.post("api/rank", json=body).json()
    settings = apply(Settings(), parse_settings(reply["settings"].encode(), "settings"), "settings")
    weights = ",".join(f"{name}={weight}" for name, weight in settings.weights.items())
    (tmp_path / "verdict.json").write_text(saved_verdict)
    main(["rank", str(tmp_path / "verdict.json"), "--json", "--scoring", settings.scoring, "--weights", weights])
    assert reply["verdict"] == json.loads(capsys.readouterr().out)
    assert (reply["verdict"]["scoring"], reply["verdict"]["weights"]["edge_cases"]) == (method, 0.5)


def test_the_sentence_about_weights_holds_for_any_weight_that_can_be_typed(api):
    verdict = json.loads(verdict_json(judged(card("#1", (5, 4.0, 5, 5, 5)), card("#2", (4, 4.01, 4, 4, 4)))))
    before, after = (
        api.post("api/rank", json={"verdict": verdict, "weights": weights}).json()["verdict"]
        for weights in ({}, {"complexity": 30_000})
    )
    assert (before["ranking"][0]["label"], after["ranking"][0]["label"]) == ("#1", "#2")
    assert "Raising the weight of complexity" in before["agreement"]


ONE = {"a": [True], "b": [False]}


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("compare", ONE | {"resamples": 10**9}, "`resamples`"),
        ("compare", ONE | {"confidence": float("nan")}, "`confidence`"),
        ("compare", ONE | {"path": "outcomes.json"}, "`path`"),
        ("compare", ONE | {"a": [True] * 100_001}, "`a`: List should have at most 100000"),
        ("compare", ONE | {"b": ["maybe"]}, "`b[0]`"),
        ("compare", ONE | {"b": [True, True]}, "`a` has 1 outcome and `b` has 2"),
        ("compare", {"text": "1,0\n" * 1_000_000}, "`text` has more lines"),
        ("compare", {"text": "a,b\n\ud800,1"}, "Line 2, column `a`"),
        ("compare", {}, "either both `a` and `b`, or `text`"),
        ("pass-at-k", {"tasks": [{"samples": 2, "correct": 1}], "k": 3}, "`tasks[0]`: `k` is `3`"),
        ("pass-at-k", {"tasks": [{"samples": 10**9, "correct": 1}], "k": 3}, "`tasks[0].samples`"),
        ("pass-at-k", {"text": "samples,correct\n999999,1", "k": 1}, "Line 2: `samples`"),
        ("rank", {"verdict": {"problem": 1}}, "`verdict` is not a verdict"),
        ("rank", [], "`body`"),
    ],
)
def test_a_refusal_names_the_field(api, route, body, message):
    reply = api.post(f"api/{route}", content=json.dumps(body), headers=JSON)
    assert reply.status_code == 422
    assert message in reply.json()["error"]


def test_a_verdicts_size_and_settings_are_checked(api, saved_verdict):
    verdict = json.loads(saved_verdict)
    for body, message in [
        ({"verdict": verdict | {"ranking": verdict["ranking"] * 26}}, "`verdict.ranking` has 104 candidates"),
        ({"verdict": verdict, "scoring": "copland"}, "Did you mean `copeland`?"),
        ({"verdict": verdict, "weights": dict.fromkeys(verdict["weights"], 0)}, "`weights`: At least one"),
    ]:
        assert message in api.post("api/rank", json=body).json()["error"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused(api, declared):
    content = b" " * (MAX_BODY_BYTES + 1)
    reply = api.post("api/compare", content=content if declared else iter([content]), headers=JSON)
    assert reply.status_code == 413
    assert "`body`" in reply.json()["error"]


@pytest.mark.parametrize("content", [b"{", b"\xff", b"[" * 100_000], ids=["cut", "binary", "deep"])
def test_a_body_that_is_not_json_is_refused(api, content):
    reply = api.post("api/compare", content=content, headers=JSON)
    assert reply.status_code in (400, 422)
    assert "body" in reply.json()["error"]


def test_the_api_describes_itself_and_has_no_page_from_other_hosts(api):
    description = api.get("openapi.json").json()
    assert set(description["paths"]) == {"/api/compare", "/api/pass-at-k", "/api/rank"}
    assert description["components"]["schemas"]["CompareRequest"]["properties"]["resamples"]["maximum"] == 100_000
    assert [api.get(path).status_code for path in ("docs", "redoc")] == [404, 404]
    assert api.get("").headers["Content-Security-Policy"].startswith("default-src 'self'")


def test_a_port_in_use_is_named(workbench, capsys):
    assert main(["serve", "--port", str(httpx.URL(workbench).port)]) == 2
    assert "Choose another `--host` or `--port`" in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["serve"]) == 2
    assert "needs the `serve` extra" in capsys.readouterr().err
