"""An OpenAI-compatible chat endpoint, with limits on time and size."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import msgspec
import requests
import urllib3

from judge.cache import Cache
from judge.errors import InputError
from judge.settings.ranking import RankSettings

KEY_VARIABLE = "JUDGE_LLM_KEY"
CACHE_VERSION = 1
MAX_REPLY_BYTES = 1024 * 1024
MAX_REPLY_TOKENS = 32_000  # a reasoning model's thoughts count too
RETRIES = 3
SHORTEST_SECRET = 8  # local servers take placeholders such as "x", which must not be cut out of replies

Message = dict[str, str]

_PROVIDERS = {  # by the start of a model's name
    r"gpt-|o[0-9]": "https://api.openai.com/v1",
    r"claude-": "https://api.anthropic.com/v1",
    r"gemini-": "https://generativelanguage.googleapis.com/v1beta/openai",
}
_BUSY = (429, 503, 529)
_REFUSED_OPTION = (400, 422)
_TOO_SLOW = "the endpoint did not answer within `llm-timeout`"
_USUAL_CONTEXTS = (2048, 4096, 8192, 16384, 32768)  # tokens
_LOOPBACK = re.compile(r"localhost|127\.[0-9.]+|0\.0\.0\.0|::1")
_OWN_CONTAINER = "in the Action `localhost` is its own container, so give `llm-url` a service's name or another host"
_ADVICE = {
    401: f"; check `{KEY_VARIABLE}`",
    403: f"; check `{KEY_VARIABLE}`",
    404: "; check `llm-url` and `llm-model`",
    429: "; check the account's limits",
}


class CallError(Exception):
    """A lost call. The message is a clause in our own words: an endpoint's error text may repeat the key."""


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int = 0


@dataclass(frozen=True)
class _Response:
    status: int
    body: bytes
    retry_after: str


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Content(msgspec.Struct):
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(msgspec.Struct):
    message: _Content
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Never follow a redirect, nor read its body: the key and the diffs are for the configured address only."""


class ModelClient:
    def __init__(
        self,
        url: str,
        model: str,
        *,
        key: str = "",
        timeout: float,
        cache: Cache | None = None,
        max_tokens: int = MAX_REPLY_TOKENS,
    ) -> None:
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.model = model
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._key = key
        self._timeout = timeout
        self._cache = cache
        # In the order in which they are tried. Reasoning models refuse a temperature, and older ones so long a reply.
        self._options: list[dict[str, object]] = [
            {"max_completion_tokens": max_tokens, "temperature": 0},
            {"max_completion_tokens": max_tokens},
            {"max_tokens": max_tokens // 4, "temperature": 0},
            {},
        ]

    def recall(self, question: Sequence[Message] | str) -> str | None:
        saved = self._cache.get(self._cache_key(question)) if self._cache else None
        try:
            return msgspec.json.decode(saved or b"null", type=str)
        except ValueError:
            return None

    def remember(self, question: Sequence[Message] | str, text: str) -> None:
        if self._cache:
            self._cache.put(self._cache_key(question), msgspec.json.encode(text))

    def _cache_key(self, question: Sequence[Message] | str) -> str:
        return hashlib.sha256(
            ascii(["model", CACHE_VERSION, self._url, self.model, list(question)]).encode()
        ).hexdigest()

    def ask(self, messages: Sequence[Message]) -> Reply:
        question = {"model": self.model, "messages": messages, "stream": False}
        for place, options in enumerate(self._options):
            response = self._patiently(question | options)
            if response.status == HTTPStatus.OK:
                self._options = self._options[place:]
            if response.status not in _REFUSED_OPTION:
                break
        status = response.status
        if 300 <= status < 400:
            raise CallError("the endpoint redirected, which is never followed; give the final address as `llm-url`")
        if status != HTTPStatus.OK:
            raise CallError(f"the endpoint answered with HTTP {status}{_ADVICE.get(status, '')}")
        try:
            completion = msgspec.json.decode(response.body, type=_Completion)
            text = completion.choices[0].message.text
        except (ValueError, IndexError, RecursionError):
            raise CallError("the endpoint's reply was not a chat completion; check `llm-url`") from None
        _refuse_if_cut(messages, completion)
        if len(self._key) >= SHORTEST_SECRET:
            text = text.replace(self._key, "***")
        return Reply(text, max(0, completion.usage.total_tokens or 0) if completion.usage else 0)

    def _patiently(self, question: dict[str, object]) -> _Response:
        """A busy endpoint is asked again when it says, if the waits fit in `llm-timeout` together."""
        response, waited = self._post(question), 0.0
        for attempt in range(RETRIES):
            try:
                wait = urllib3.Retry().parse_retry_after(response.retry_after)
            except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
                wait = 2.0 * 4**attempt
            waited += wait
            if response.status not in _BUSY or waited > self._timeout:
                break
            time.sleep(wait)
            response = self._post(question)
        return response

    def _post(self, question: dict[str, object]) -> _Response:
        """requests times each read, not the whole exchange, so the exchange runs in a thread that we can leave."""
        exchange: Future[_Response] = Future()

        def run() -> None:
            try:
                exchange.set_result(self._exchange(question))
            except Exception as error:
                exchange.set_exception(error)

        Thread(target=run, daemon=True).start()
        try:
            return exchange.result(self._timeout)
        except (TimeoutError, requests.Timeout, urllib3.exceptions.ReadTimeoutError):
            raise CallError(_TOO_SLOW) from None
        except (OSError, urllib3.exceptions.HTTPError):
            in_action = "GITHUB_ACTION" in os.environ and _LOOPBACK.fullmatch(urlsplit(self._url).hostname or "")
            raise CallError(f"the connection failed; {_OWN_CONTAINER if in_action else 'check `llm-url`'}") from None

    def _exchange(self, question: dict[str, object]) -> _Response:
        deadline = time.monotonic() + self._timeout
        with (
            _Session() as session,
            session.post(self._url, json=question, auth=self._sign, timeout=self._timeout, stream=True) as response,
        ):
            body = b""
            while response.status_code == HTTPStatus.OK and (chunk := response.raw.read1(65536, decode_content=True)):
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise CallError(f"the reply was larger than the limit of {MAX_REPLY_BYTES:,} bytes")
                if time.monotonic() > deadline:
                    raise CallError(_TOO_SLOW)
            return _Response(response.status_code, body, response.headers.get("Retry-After", ""))

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # Given as `auth` even without a key, which stops requests from sending what it finds in ~/.netrc.
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def _refuse_if_cut(messages: Sequence[Message], completion: _Completion) -> None:
    """Some servers silently drop what does not fit their context, and the model then judges part of a patch."""
    read = (completion.usage.prompt_tokens if completion.usage else 0) or 0
    # Each word and each number takes a token at least. Punctuation, which is not counted, is the margin.
    least = sum(len(re.findall(r"[A-Za-z]+|[0-9]+", message["content"])) for message in messages)
    fills_a_context = any(size - 8 < read <= size for size in _USUAL_CONTEXTS)
    if 0 < read < least or fills_a_context:
        raise CallError(f"the server read only {read:,} tokens of the prompt; raise its context length")
    if (reason := completion.choices[0].finish_reason) == "length":
        raise CallError("the reply was cut short; raise the server's context length, or use a model that reasons less")
    if reason == "content_filter":
        raise CallError("the server's content filter stopped the reply")


def open_client(settings: RankSettings, cache_dir: str) -> ModelClient | None:
    """None when no model is configured. With an empty `cache_dir` no reply is kept."""
    if not settings.llm_url and not settings.llm_model:
        return None
    known = (address for start, address in _PROVIDERS.items() if re.match(start, settings.llm_model))
    url = settings.llm_url or next(known, "")
    if not url or not settings.llm_model:
        raise InputError(
            "A model needs both `llm-url` and `llm-model`. Only OpenAI's, Anthropic's and Google's are known by name."
        )
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"`{KEY_VARIABLE}` holds a space, a line break or a character that is not ASCII.")
    if not key and not settings.llm_url:
        raise InputError(
            f"`llm-model` needs its provider's key in `{KEY_VARIABLE}`, or a server's address in `llm-url`."
        )
    cache = Cache(Path(cache_dir).expanduser(), os.environ.get("JUDGE_CACHE_KEY", "")) if cache_dir else None
    return ModelClient(url, settings.llm_model, key=key, timeout=settings.llm_timeout, cache=cache)
