"""A stand-in for an OpenAI-compatible endpoint, served over HTTP on loopback and driven by a script."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_A_CALL = 100  # a round total, whatever the prompt, so that tests can add it up


@dataclass
class Question:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def is_comparison(self):
        return '"winner"' in self.body["messages"][0]["content"]

    def patch(self, letter):
        return re.search(rf"BEGIN PATCH {letter} (\w+)\n(.*)\nEND PATCH {letter} \1", self.text, re.DOTALL)[2]


@dataclass
class Raw:
    """A reply that is not a completion. With a `pause`, in seconds, the body comes a byte at a time."""

    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    pause: float = 0


def answer(winner, reason="It handles more cases."):
    return json.dumps({"winner": winner, "reason": reason})


def prefers(word):
    """A script that picks the patch holding `word`, wherever it stands."""

    def script(question):
        holders = [letter for letter in "AB" if word in question.patch(letter)]
        return answer(holders[0] if len(holders) == 1 else "tie")

    return script


def _completion(text, prompt_tokens, finish_reason):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10, "total_tokens": TOKENS_A_CALL}
    return Raw(body=json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}).encode())


class ModelServer:
    """`script(question)` gives the model's text, or a `Raw` reply. `questions` records what was asked."""

    def __init__(self, script=lambda question: answer("tie")):
        self.script = script
        self.questions = []
        self.context = 10**9  # tokens; the rest of a longer prompt is dropped without an error
        self.finish_reason = "stop"
        self._closing = threading.Event()
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                question = Question(self.path, dict(self.headers), body)
                stand_in.questions.append(question)
                reply = stand_in.script(question) if self.path.startswith("/v1/chat/completions") else Raw(404)
                read = min(len(re.findall(r"[A-Za-z]+|[0-9]+|[^\w\s]+", question.text)), stand_in.context)
                with suppress(ConnectionError):
                    self.send(reply if isinstance(reply, Raw) else _completion(reply, read, stand_in.finish_reason))

            def send(self, reply):
                self.send_response(reply.status)
                for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                for part in [bytes([byte]) for byte in reply.body] if reply.pause else [reply.body]:
                    if stand_in._closing.wait(reply.pause):
                        return
                    self.wfile.write(part)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
