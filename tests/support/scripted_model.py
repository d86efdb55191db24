"""A model on loopback that follows a script, in the wire protocol of whoever calls it.

A script is a function from a `Request` to an answer: a text, or a `Call` of a tool. A request from a
provider's SDK that breaks one of `provider_rules` gets a 400, as it would from the provider.
"""

import json
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from skillyard.agents.live import launch, standin
from skillyard.agents.registry import AGENTS
from support import provider_rules
from support.world import program

_INPUT_TOKENS, _OUTPUT_TOKENS = 100, 10
_call_numbers = count(1)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict | str = field(default_factory=dict)
    """A text makes it a call of a free-form tool, such as Codex's `exec`."""
    id: str = field(default_factory=lambda: f"call_{next(_call_numbers)}", compare=False)


@dataclass(frozen=True)
class Request:
    path: str
    body: dict
    headers: dict

    @property
    def protocol(self):
        marks = {"/chat/completions": "chat", "/responses": "responses", "/messages": "anthropic"}
        return next((name for mark, name in marks.items() if mark in self.path), "gemini")

    @property
    def is_streamed(self):
        return bool(self.body.get("stream")) or "streamGenerateContent" in self.path

    @property
    def text(self):
        """Every string in the request."""
        return _text(self.body)

    @property
    def tools(self):
        """The names of the tools on offer. Side requests, such as for a title, have none."""
        lists = [self.body.get("tools"), *(part.get("tools") for part in _objects(self.body.get("input")))]
        found = [tool for tools in lists for tool in tools or ()]
        found += [inner for tool in found for inner in tool.get("functionDeclarations", ())]
        return [name for tool in found if (name := tool.get("function", tool).get("name"))]

    @property
    def results(self):
        """What the tools have answered so far, oldest first."""
        found = []
        for part in _objects([self.body.get(key) for key in ("messages", "input", "contents")]):
            if part.get("type") == "tool_result" or part.get("role") == "tool":
                found.append(_said(part.get("content")))
            elif part.get("type") in ("function_call_output", "custom_tool_call_output"):
                found.append(_said(part["output"]))
            elif "functionResponse" in part:
                found.append(_text(part["functionResponse"]["response"]))
        return found


def steps(*answers):
    """A script that gives these answers in turn, one after each tool result. Each may be a script itself."""

    def script(request):
        if not request.tools or len(request.results) >= len(answers):
            return "ok"
        answer = answers[len(request.results)]
        return answer(request) if callable(answer) else answer

    return script


def reading(agent_id, file):
    """The call with which this agent's model reads a file."""
    return {
        "claude-code": Call("Read", {"file_path": str(file)}),
        "codex": Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': f'cat {file}'})}))"),
        "copilot": Call("view", {"path": str(file)}),
        "gemini": Call("read_file", {"file_path": str(file)}),
        "opencode": Call("read", {"filePath": str(file)}),
    }[agent_id]


def codex_mcp_calls(world, server):
    """Approves all tools of the server that was connected last. Returns a maker of their calls."""
    with (world.home / ".codex/config.toml").open("a", encoding="utf-8") as config:
        config.write('default_tools_approval_mode = "approve"\n')
    script = "text((await tools.mcp__{}__{}({})).content[0].text)"
    return lambda tool, **arguments: Call("exec", script.format(server, tool, json.dumps(arguments)))


@contextmanager
def scripted_model(script):
    """Yields a server with `url` and `requests`. A script that raises fails the test."""
    with standin.StandIn() as server:
        server.RequestHandlerClass, server.script, server.faults = _Handler, script, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
            if server.faults:
                raise server.faults[0]


def converse(world, agent_id, script, prompt="hello", options=(), without=()):
    """Runs the real agent on one prompt. Returns its requests that offer tools, oldest first."""
    environment = world.environment()
    with scripted_model(script) as model:
        start = AGENTS[agent_id].headless.launch(environment, model.url, prompt)
        words = [word for word in start.arguments if word not in without]
        split = words.index("--") if "--" in words else len(words)
        done = subprocess.run(
            [program(agent_id), *words[:split], *options, *words[split:]],
            cwd=environment.cwd,
            env=launch.offline_environment(environment, proxy=model.url) | start.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=launch.TIMEOUT_SECONDS,
        )
    requests = [request for request in model.requests if request.tools]
    assert requests, (done.stdout + done.stderr).decode(errors="replace")
    return requests


class _Handler(standin._Handler):
    def do_POST(self):  # noqa: N802
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if "count_tokens" in self.path or "countTokens" in self.path:
            counted = {"input_tokens": _INPUT_TOKENS, "totalTokens": _INPUT_TOKENS}
            return self._reply("application/json", json.dumps(counted))
        request = Request(self.path, body, dict(self.headers))
        self.server.requests.append(request)
        has_rules = provider_rules.applies_to(request)
        if has_rules and (objection := provider_rules.objection(request)):
            return self._refuse(objection)
        try:
            answer = self.server.script(request)
        except Exception as fault:  # noqa: BLE001
            self.server.faults.append(fault)
            answer = "The script failed."
        whole, events = _PROTOCOLS[request.protocol](answer)
        if not request.is_streamed:
            whole = provider_rules.signed(request, whole) if has_rules else whole
            return self._reply("application/json", json.dumps(whole))
        ending = "data: [DONE]\n\n" if request.protocol == "chat" else ""
        return self._reply("text/event-stream", "".join(map(standin._server_sent, events)) + ending)

    def _refuse(self, reason):
        data = json.dumps({"error": {"type": "invalid_request_error", "message": reason}}).encode()
        self.send_response(400)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _anthropic(answer):
    if isinstance(answer, Call):
        block = {"type": "tool_use", "id": answer.id, "name": answer.name, "input": answer.arguments}
        empty, stop = {**block, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}
    else:
        block, empty, stop = {"type": "text", "text": answer}, {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": answer}
    usage = {"input_tokens": _INPUT_TOKENS, "output_tokens": _OUTPUT_TOKENS}
    message = {
        "id": f"msg_{next(_call_numbers)}",
        "model": "scripted",
        "type": "message",
        "role": "assistant",
    }
    return {**message, "content": [block], "stop_reason": stop, "usage": usage}, [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(answer):
    if not isinstance(answer, Call):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    elif isinstance(answer.arguments, str):
        item = {
            "type": "custom_tool_call",
            "call_id": answer.id,
            "name": answer.name,
            "input": answer.arguments,
        }
    else:
        item = {"type": "function_call", "call_id": answer.id, **_function(answer)}
    usage = {"input_tokens": _INPUT_TOKENS, "output_tokens": _OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    whole = {"id": "scripted", "object": "response", "status": "completed", "output": [item], "usage": usage}
    return whole, [
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def _chat(answer):
    message, stop = {"role": "assistant", "content": answer}, "stop"
    if isinstance(answer, Call):
        call = {"index": 0, "id": answer.id, "type": "function", "function": _function(answer)}
        message, stop = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": _INPUT_TOKENS, "completion_tokens": _OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    frame = {"id": "scripted", "model": "scripted", "created": 0, "usage": usage}
    whole, chunk = (
        {**frame, "choices": [{"index": 0, "finish_reason": stop, part: message}]}
        for part in ("message", "delta")
    )
    return {**whole, "object": "chat.completion"}, [chunk]


def _gemini(answer):
    part = {"text": answer}
    if isinstance(answer, Call):
        part = {"functionCall": {"name": answer.name, "args": answer.arguments}}
    usage = {"promptTokenCount": _INPUT_TOKENS, "candidatesTokenCount": _OUTPUT_TOKENS}
    usage["totalTokenCount"] = sum(usage.values())
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    whole = {"candidates": [candidate], "usageMetadata": usage}
    return whole, [whole]


_PROTOCOLS = {"anthropic": _anthropic, "responses": _responses, "chat": _chat, "gemini": _gemini}


def _function(call):
    return {"name": call.name, "arguments": json.dumps(call.arguments)}


def _objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _objects(child)


def _text(value):
    return "\n\n".join(launch._strings(value))


def _said(content):
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in _objects(content) if isinstance(part.get("text"), str))
