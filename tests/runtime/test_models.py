import sys

import pytest

from skillyard import Model, ModelError, RateLimited, Tokens, UnusableInput
from support.hosting import answering, completion, model_at
from support.scripted_model import scripted_model

each_provider = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.fixture
def keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, f"secret-{name}")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway: gate-{name}")


def headers_of(server):
    return {name.lower(): value for name, value in server.requests[0].headers.items()}


@each_provider
def test_a_single_question(provider):
    with scripted_model(lambda request: f"{'Judge.' in request.text} {request.tools}") as server:
        reply = model_at(server, provider).ask("Good? \ud800", system="Judge.")
    assert (reply.text, reply.tokens) == ("True []", Tokens(100, 10))


@each_provider
@pytest.mark.parametrize("key", [None, "own-key"])
def test_another_endpoint_gets_nothing_from_the_providers_variables(keys, provider, key):
    with scripted_model(lambda request: "ok") as server:
        model_at(server, provider, api_key=key).ask("hello")
    headers = headers_of(server)
    assert [value for value in headers.values() if "secret-" in value or "gate-" in value] == []
    sent = [headers[name].split()[-1] for name in ("authorization", "x-api-key") if name in headers]
    assert sent == ([key] if key else [])


@each_provider
def test_the_key_goes_to_the_endpoint_named_for_its_provider(keys, monkeypatch, provider):
    with scripted_model(lambda request: "ok") as server:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url)
        Model("scripted", provider=provider).ask("hello")
    sent = str(headers_of(server))
    assert [name for name in ("OPENAI", "ANTHROPIC") if f"{name}_API_KEY" in sent] == [provider.upper()]


def test_neither_a_redirect_nor_a_proxy_takes_the_key_elsewhere(monkeypatch):
    with answering((200, "", {})) as other, answering((307, "", {"Location": other.url})) as server:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(ModelError, match="answered 307"):
            model_at(server, "anthropic", api_key="own-key").ask("hello")
    assert other.requests == []


@each_provider
@pytest.mark.parametrize(
    ("answer", "kind", "cause", "requests"),
    [
        ((429, "Slow down", {"Retry-After": 0}), RateLimited, "429: Slow down", 3),
        ((429, "", {"Retry-After": 3600}), RateLimited, "429", 1),
        ((500, "", {"Retry-After": 0}), ModelError, "500", 3),
        ((401, "own-key is wrong", {}), ModelError, r"401: \[key\] is wrong", 1),
        ((200, "<html>", {}), ModelError, "did not answer as", 1),
        ((200, {"choices": []}, {}), ModelError, "did not answer as", 1),
    ],
)
def test_failures_are_told_apart(provider, answer, kind, cause, requests):
    with answering(answer) as server, pytest.raises(ModelError, match=cause) as raised:
        model_at(server, provider, api_key="own-key").ask("hello")
    assert (raised.type, len(server.requests)) == (kind, requests)


def test_a_passing_failure_is_retried():
    with answering((503, "", {"Retry-After": 0}), completion({"content": "fine"})) as server:
        assert model_at(server).ask("hello").text == "fine"


def test_cached_input_counts():
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    with answering((200, {"content": [], "usage": usage}, {})) as server:
        assert model_at(server, "anthropic").ask("hello").tokens == Tokens(321, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Set ANTHROPIC_API_KEY"),
        ({"provider": "other"}, "no provider"),
        ({"base_url": "localhost:11434"}, "not a base URL"),
        ({"base_url": ""}, "not a base URL"),
        ({"base_url": "http://localhost:port"}, "not a base URL"),
        ({"base_url": "http://me:password@localhost"}, "no password"),
        ({"base_url": "http://localhost", "api_key": "a\nb"}, "Copy it again"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(options, cause):
    with pytest.raises(UnusableInput, match=cause):
        Model("claude-x", **options)


def test_a_missing_sdk_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(UnusableInput, match=r"skillyard\[models\]"):
        Model("any", base_url="http://localhost")
