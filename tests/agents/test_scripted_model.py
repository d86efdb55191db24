import json
from urllib.request import ProxyHandler, build_opener

import pytest

from support.scripted_model import Call, scripted_model


@pytest.mark.parametrize(
    ("path", "way"),
    [
        ("/v1/messages", ["content", 0, "name"]),
        ("/v1/responses", ["output", 0, "name"]),
        ("/v1/chat/completions", ["choices", 0, "message", "tool_calls", 0, "function", "name"]),
        (
            "/v1beta/models/m:generateContent",
            ["candidates", 0, "content", "parts", 0, "functionCall", "name"],
        ),
    ],
)
def test_an_answer_that_is_not_streamed_follows_the_request(path, way):
    with scripted_model(lambda request: Call(request.tools[0])) as model:
        body = json.dumps({"tools": [{"name": "look"}]}).encode()
        with build_opener(ProxyHandler({})).open(model.url + path, body) as response:
            answer = json.load(response)
    for key in way:
        answer = answer[key]
    assert answer == "look"
