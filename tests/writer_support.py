"""A scripted server on loopback that speaks the OpenAI chat API."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "invented-1"


def evidence_in(messages):
    """Each line by its number."""
    lines = re.findall(r"^\[(\d+)\] (.*)$", messages[-1]["content"], re.MULTILINE)
    return {int(number): text for number, text in lines}


def faithful(messages):
    """A reply that passes: the last whole sentence of the evidence, with an opening of its own."""
    number, text = [each for each in evidence_in(messages).items() if each[1].endswith(".")][-1]
    return {
        "headline": " ".join(text.split()[:4]),
        "sentences": [{"text": f"Now, {text}", "evidence": [number]}],
    }


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return 200, {}, json.dumps({"choices": [choice], "usage": {"total_tokens": 100}})


class ChatServer(ThreadingHTTPServer):
    """`answer` takes the messages, and gives a reply, or a status with headers and a body.

    `asked` has the messages of each request but the one that only tries the settings.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["--writer", self.url, "--writer-model", MODEL]
        self.answer, self.key = faithful, None
        self.asked, self.times, self.keys, self.requests = [], [], set(), []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that has timed out has gone."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, headers, body = self._answer(request, self.headers["Authorization"].removeprefix("Bearer "))
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def _answer(self, request, key):
        server = self.server
        server.keys.add(key)
        server.requests.append(request)
        if server.key not in (None, key):
            return 401, {}, json.dumps({"error": {"message": f"Incorrect key: {key}"}})
        if request["model"] != MODEL:
            return 404, {}, json.dumps({"error": {"message": f"No such model for {key}"}})
        if "only tries the settings" in request["messages"][-1]["content"]:
            return completion("{", "length")
        server.asked.append(request["messages"])
        server.times.append(time.monotonic())
        answer = server.answer(request["messages"])
        return answer if isinstance(answer, tuple) else completion(json.dumps(answer))

    def log_message(self, *arguments):
        pass
