"""A model on loopback that answers "ok" in each vendor's protocol and keeps what it was sent."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Event = dict[str, Any]


class StandIn(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests: list[Any] = []

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Agents hang up on requests that they no longer need, which is no news."""


@contextmanager
def stand_in() -> Iterator[StandIn]:
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    """Also serves as the agent's proxy: it knows no CONNECT, so nothing leaves the machine."""

    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append(request)
        if "/chat/completions" in self.path and not request.get("stream"):
            self._reply("application/json", json.dumps(_chat_completion("message")))
        else:
            self._reply("text/event-stream", "".join(map(_server_sent, _events(self.path))))

    def _reply(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps the access log off the user's terminal."""


def _server_sent(event: Event) -> str:
    heading = f"event: {event['type']}\n" if "type" in event else ""
    return f"{heading}data: {json.dumps(event)}\n\n"


def _events(path: str) -> list[Event]:
    if "/chat/completions" in path:
        return [_chat_completion("delta")]
    if "/responses" in path:
        return _openai_response()
    if "/messages" in path:
        return _anthropic_message()
    return [
        {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [{"text": "ok"}]}}]}
    ]


def _chat_completion(part: str) -> Event:
    answer = {"index": 0, "finish_reason": "stop", part: {"role": "assistant", "content": "ok"}}
    return {"id": "stand-in", "model": "stand-in", "created": 0, "choices": [answer]}


def _openai_response() -> list[Event]:
    answer = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "ok"}]}
    return [
        {"type": "response.output_item.done", "item": answer},
        {"type": "response.completed", "response": {"id": "stand-in"}},
    ]


def _anthropic_message() -> list[Event]:
    usage = {"input_tokens": 0, "output_tokens": 0}
    opening = {"id": "stand-in", "model": "stand-in", "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": {**opening, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "ok"}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
