import gzip
import json
import socket

import pytest

from judge.errors import InputError
from judge.llm import open_client
from judge.llm.client import MAX_REPLY_BYTES, CallError, Reply
from judge.settings import Settings, apply
from tests.support.model_server import ModelServer, Raw

HELLO = [{"role": "user", "content": "Hello"}]
KEY = "sk-not-a-real-key"


def client(url, cache_dir="", model="small", **more):
    return open_client(apply(Settings(), {"llm-url": url, "llm-model": model, **more}, "a test"), str(cache_dir))


def test_there_is_no_model_by_default():
    assert open_client(Settings(), "") is None


@pytest.mark.parametrize(
    ("url", "model", "message"),
    [
        ("http://127.0.0.1/v1", "", "needs both"),
        ("", "small", "needs both"),
        ("", "gpt-oss", "needs its provider's key"),
        ("localhost:8080", "small", "Expected an address"),
        ("http://127.0.0.1:port/v1", "small", "Expected an address"),
        (f"http://me:{KEY}@127.0.0.1/v1", "small", "Put the key in `JUDGE_LLM_KEY`"),
    ],
)
def test_bad_settings_are_refused(url, model, message, monkeypatch):
    monkeypatch.delenv("JUDGE_LLM_KEY", raising=False)
    with pytest.raises(InputError, match=message) as error:
        client(url, model=model)
    assert KEY not in str(error.value)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1?api-version=1"])
def test_the_address_as_people_give_it(server, ending):
    server.script = lambda question: "Hi"
    assert client(server.url.removesuffix("/v1") + ending).ask(HELLO) == Reply("Hi", 100)
    assert server.questions[0].body.items() >= {"model": "small", "messages": HELLO, "temperature": 0}.items()


def test_the_key_is_sent_and_never_comes_back(server, monkeypatch):
    monkeypatch.setenv("JUDGE_LLM_KEY", f"{KEY}\r\n")
    server.script = lambda question: question.headers["Authorization"]
    assert client(server.url).ask(HELLO).text == "Bearer ***"
    server.script = lambda question: Raw(401, f"Incorrect key: {KEY}".encode())
    with pytest.raises(CallError, match="HTTP 401; check `JUDGE_LLM_KEY`") as error:
        client(server.url).ask(HELLO)
    assert KEY not in str(error.value)


def test_a_key_that_cannot_be_a_header_is_refused_unseen(server, monkeypatch):
    monkeypatch.setenv("JUDGE_LLM_KEY", f"{KEY}\nmore")
    with pytest.raises(InputError, match="line break") as error:
        client(server.url)
    assert KEY not in str(error.value)


def test_without_a_key_nothing_is_taken_from_netrc(server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password made-up\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    client(server.url).ask(HELLO)
    assert "Authorization" not in server.questions[0].headers


def test_a_redirect_is_not_followed(server):
    with ModelServer() as elsewhere:
        server.script = lambda question: Raw(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(CallError, match="redirected"):
            client(server.url).ask(HELLO)
    assert elsewhere.questions == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Raw(500), "HTTP 500"),
        (Raw(body=b"<html>"), "not a chat completion"),
        (Raw(body=b'{"choices": []}'), "not a chat completion"),
        (Raw(body=b'{"choices": [{"message": {"content": "\xff"}}]}'), "not a chat completion"),
        (Raw(body=b'{"x": ' + b"[" * 100_000), "not a chat completion"),
        (Raw(body=b"{", headers={"Content-Length": 99}), "connection failed"),
        (Raw(body=b" " * (MAX_REPLY_BYTES + 1)), "larger than the limit"),
        (Raw(body=gzip.compress(b" " * 4 * MAX_REPLY_BYTES), headers={"Content-Encoding": "gzip"}), "larger than"),
    ],
)
def test_a_bad_reply_is_a_lost_call(server, reply, cause):
    server.script = lambda question: reply
    with pytest.raises(CallError, match=cause):
        client(server.url).ask(HELLO)


@pytest.mark.parametrize("pause", [0.05, 600], ids=["trickle", "silence"])
def test_the_time_limit_covers_the_whole_reply(server, pause):
    server.script = lambda question: Raw(body=b" " * 10_000, pause=pause)
    with pytest.raises(CallError, match="`llm-timeout`"):
        client(server.url, llm_timeout="0.3").ask(HELLO)


def test_a_refused_connection_is_a_lost_call():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(CallError, match="connection failed"):
            client(f"http://127.0.0.1:{not_listening.getsockname()[1]}").ask(HELLO)


@pytest.mark.parametrize(
    ("refused", "limit"),
    [({"temperature", "max_tokens"}, "max_completion_tokens"), ({"max_completion_tokens"}, "max_tokens")],
)
def test_a_model_that_refuses_an_option_is_asked_without_it_and_keeps_a_limit(server, refused, limit):
    server.script = lambda question: Raw(400) if refused & question.body.keys() else "Hi"
    model = client(server.url)
    assert model.ask(HELLO).text == "Hi"
    server.questions.clear()
    assert model.ask(HELLO).text == "Hi"
    (question,) = server.questions
    assert question.body[limit] >= 8000


@pytest.mark.parametrize(
    ("retry_after", "waits"),
    [("7", [7, 7, 7]), ("Wed, 21 Oct 2015 07:28:00 GMT", [0, 0, 0]), ("soon", [2, 8, 32]), ("200", [200]), ("999", [])],
)
def test_a_busy_endpoint_is_asked_again_when_it_says(server, monkeypatch, retry_after, waits):
    waited = []
    monkeypatch.setattr("judge.llm.client.time.sleep", waited.append)
    server.script = lambda question: Raw(429, headers={"Retry-After": retry_after})
    with pytest.raises(CallError, match="HTTP 429"):
        client(server.url).ask(HELLO)
    assert (waited, len(server.questions)) == (waits, len(waits) + 1)


def test_a_reply_after_a_wait_counts(server):
    server.script = lambda question: "Hi" if server.questions[1:] else Raw(429, headers={"Retry-After": "0"})
    assert client(server.url).ask(HELLO).text == "Hi"


def test_a_reply_in_parts_is_joined_without_the_thoughts(server):
    parts = [{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "Hi "}, {"type": "text", "text": "there"}]
    server.script = lambda question: Raw(body=json.dumps({"choices": [{"message": {"content": parts}}]}).encode())
    assert client(server.url).ask(HELLO).text == "Hi there"


@pytest.mark.parametrize(
    ("model", "address"),
    [("gpt-5", "api.openai.com/v1"), ("claude-opus-4-1", "api.anthropic.com/v1"), ("gemini-2.5-pro", "v1beta/openai")],
)
def test_a_large_provider_is_known_by_the_models_name(monkeypatch, model, address):
    monkeypatch.setenv("JUDGE_LLM_KEY", KEY)
    assert client("", model=model)._url.endswith(f"{address}/chat/completions")


def test_the_cache_is_for_one_model_and_one_question(server, tmp_path):
    client(server.url, tmp_path).remember(HELLO, "Hi")
    assert client(server.url, tmp_path).recall(HELLO) == "Hi"
    assert client(server.url, tmp_path).recall(HELLO * 2) is None
    assert client(server.url, tmp_path, model="large").recall(HELLO) is None


def test_a_reply_cached_without_the_secret_is_a_miss(server, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_CACHE_KEY", "a guess")
    client(server.url, tmp_path).remember(HELLO, "Planted")
    monkeypatch.setenv("JUDGE_CACHE_KEY", "the secret")
    assert client(server.url, tmp_path).recall(HELLO) is None


@pytest.mark.parametrize("context", [2048, 4000, 8191])
def test_a_prompt_that_the_server_cut_gives_no_answer(server, context):
    prompt = [{"role": "user", "content": "+    total = add(total, 1)\n" * 1400}]
    assert client(server.url).ask(prompt).text
    server.context = context
    with pytest.raises(CallError, match=f"read only {context:,} tokens"):
        client(server.url).ask(prompt)


@pytest.mark.parametrize(("reason", "message"), [("length", "cut short"), ("content_filter", "content filter")])
def test_an_unfinished_reply_gives_no_answer(server, reason, message):
    server.finish_reason = reason
    with pytest.raises(CallError, match=message):
        client(server.url).ask(HELLO)


def test_localhost_in_the_action_is_explained(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTION", "judge")
    with socket.socket() as ours:  # bound, and not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(CallError, match="`localhost` is its own container"):
            client(f"http://127.0.0.1:{ours.getsockname()[1]}").ask(HELLO)
