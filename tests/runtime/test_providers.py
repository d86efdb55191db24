"""The providers' rules, through their own SDKs."""

import threading
import time

import openai
import pytest

from skillyard import Ending, Model, ModelError, ModelTimeout, Runtime, UnusableInput, run_agent
from skillyard.runtime.models.model import OFFICIAL_URLS
from support.hosting import answering, completion, model_at
from support.scripted_model import Call, scripted_model, steps
from support.world import write_skill

WORK = Call("Skill", {"skill": "notes"}), Call("Bash", {"command": "echo hi"}), lambda sent: sent.results[1]


@pytest.fixture
def runtime(tmp_path):
    write_skill(tmp_path / "notes", extra="allowed-tools: Bash(echo:*)\n")
    return Runtime(tmp_path, cwd=tmp_path)


@pytest.fixture
def openai_at(monkeypatch):
    def model(server):
        monkeypatch.setitem(OFFICIAL_URLS, "openai", server.url)
        return Model("gpt-6", api_key="own-key")

    return model


@pytest.mark.parametrize("protocol", ["responses", "chat", "anthropic"])
def test_a_turn_in_which_a_skill_grants_tools_keeps_the_rules(runtime, openai_at, protocol):
    with scripted_model(steps(*WORK)) as server:
        provider = "anthropic" if protocol == "anthropic" else "openai"
        model = openai_at(server) if protocol == "responses" else model_at(server, provider)
        turn = run_agent(model, runtime, "hello")
    assert (turn.error, turn.text) == (None, "hi\n")
    assert [(sent.protocol, sent.tools) for sent in server.requests] == [
        (protocol, server.requests[0].tools)
    ] * 3
    assert not any(sent.body.get("store", protocol == "responses") for sent in server.requests)


def test_a_gateway_that_asks_for_the_responses_api_gets_it(runtime):
    with scripted_model(steps(*WORK)) as server:
        turn = run_agent(Model("gpt-6", base_url=server.url), runtime, "hello")
    assert (turn.text, [sent.protocol for sent in server.requests]) == ("hi\n", ["chat", *["responses"] * 3])


def test_the_scripted_model_refuses_a_dropped_signature():
    call = {"id": "a", "type": "function", "function": {"name": "Skill", "arguments": "{}"}}
    messages = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": ""},
    ]
    with scripted_model(steps()) as server:
        http = openai.DefaultHttpxClient(trust_env=False)
        client = openai.OpenAI(base_url=server.url, api_key="none", http_client=http)
        with pytest.raises(openai.BadRequestError, match="thought_signature"):
            client.chat.completions.create(model="any", messages=messages)


def test_your_own_agents_tools_stay_fixed_within_a_turn(runtime, tmp_path):
    runtime.begin_turn("hello")
    before = runtime.anthropic_tools()
    write_skill(tmp_path / "late")
    assert runtime.anthropic_tools() == before
    runtime.begin_turn("again")
    assert runtime.anthropic_tools() != before


_USE = {"type": "tool_use", "id": "a", "name": "Skill", "input": {"skill": "notes"}}


@pytest.mark.parametrize(
    ("protocol", "body"),
    [
        ("anthropic", {"content": [_USE], "stop_reason": "refusal"}),
        ("openai", completion({"content": None}, "content_filter")[1]),
        ("openai", completion({"refusal": "No."})[1]),
        ("responses", {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}),
        (
            "responses",
            {"output": [], "status": "incomplete", "incomplete_details": {"reason": "content_filter"}},
        ),
    ],
)
def test_a_refusal_is_no_success(runtime, openai_at, protocol, body):
    with answering((200, body, {})) as server:
        model = openai_at(server) if protocol == "responses" else model_at(server, protocol)
        turn = run_agent(model, runtime, "hello")
        with pytest.raises(ModelError, match="refused"):
            model.ask("hello")
    assert (turn.ending, turn.calls, "refused" in turn.error) == (Ending.REFUSED, [], True)


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, Ending.CUT_OFF),
        ({"status": "failed", "error": {"message": "Broken."}}, Ending.PROVIDER_ERROR),
    ],
)
def test_an_unfinished_response_is_no_success(runtime, openai_at, body, ending):
    with answering((200, {"output": [], **body}, {})) as server:
        assert run_agent(openai_at(server), runtime, "hello").ending is ending


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("failure", [None, (408, "", {"retry-after-ms": 1})])
def test_the_sdk_retries(provider, failure):
    fine = {"content": [{"type": "text", "text": "fine"}], **completion({"content": "fine"})[1]}
    with answering(failure, (200, fine, {})) as server:
        assert model_at(server, provider).ask("hello").text == "fine"


def test_no_retry_is_sent_after_the_time_limit():
    with answering(completion({"content": "ok"}), (429, "", {"retry-after-ms": 1500})) as server:
        model = model_at(server, retries=1)
        model.ask("The SDK imports much at its first request.")
        with pytest.raises(ModelTimeout):
            model.ask("hello", timeout=1)
        while any(thread.name == "model-request" for thread in threading.enumerate()):
            time.sleep(0.05)
    assert len(server.requests) <= 2


def test_a_proxy_works_or_is_named(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1")
    assert Model("claude-x", api_key="own-key").provider == "anthropic"
    monkeypatch.setenv("all_proxy", "socks4://me:tulip@127.0.0.1:1")
    with pytest.raises(UnusableInput, match="ALL_PROXY") as raised:
        Model("claude-x", api_key="own-key")
    assert "tulip" not in str(raised.value)


@pytest.mark.parametrize(
    ("size", "read", "is_too_small"), [(4096, 9, True), (None, 4096, True), (65536, 9, False)]
)
def test_a_local_context_that_is_too_small_is_named(runtime, size, read, is_too_small):
    reply = {**completion({"content": "ok"})[1], "usage": {"prompt_tokens": read}}
    running = {"models": [{"name": "scripted:latest", "context_length": size}]}
    with answering((200, reply, {}), pages={"/api/ps": running} if size else {}) as server:
        turn = run_agent(model_at(server), runtime, "word " * 5000)
    assert ("context holds 4,096 tokens" in (turn.error or "")) is is_too_small
