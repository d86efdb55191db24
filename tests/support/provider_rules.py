"""What the providers demand of a request, and what they add to a reply so as to get it back."""

import hashlib
import json

ONLY_THROUGH_RESPONSES = ("gpt-5.6", "gpt-6")


def applies_to(request):
    """The agent programs answer for their own requests."""
    headers = {name.lower(): value for name, value in request.headers.items()}
    return "/Python " in headers.get("user-agent", "")


def signed(request, reply):
    if request.protocol == "anthropic":
        reply["content"].insert(0, _thinking(request.body, len(request.body["messages"])))
    elif request.protocol == "responses":
        reply["output"].insert(0, _reasoning(reply["output"][0].get("call_id", "text")))
    elif request.protocol == "chat":
        for call in reply["choices"][0]["message"].get("tool_calls", ()):
            call["extra_content"] = _thought_signature(call)
    return reply


def objection(request):
    """The reason for a 400, if there is one."""
    rules = {"anthropic": _anthropic, "responses": _responses, "chat": _chat}
    return next(rules[request.protocol](request.body), None)


def _anthropic(body):
    messages = body["messages"]
    for index, message in enumerate(messages):
        if message["role"] != "assistant":
            continue
        if message["content"][0] != _thinking(body, index):
            yield "A thinking block is missing, or what came before it has changed, such as the tools."
        asked = [block["id"] for block in message["content"] if block["type"] == "tool_use"]
        if asked and asked != [block.get("tool_use_id") for block in messages[index + 1]["content"]]:
            yield "Each tool_use needs a tool_result in the next message."


def _responses(body):
    for tool in body.get("tools", ()):
        schema = tool.get("parameters", {})
        if "name" not in tool:
            yield "Missing required parameter: tools[].name."
        if tool.get("strict") is not False and set(schema.get("required", ())) != set(schema["properties"]):
            yield "A strict function must require all its parameters."
    items = body["input"]
    answered = {item["call_id"] for item in items if item.get("type") == "function_call_output"}
    for index, item in enumerate(items):
        if item.get("type") == "function_call":
            if items[index - 1] != _reasoning(item["call_id"]):
                yield "A function_call was provided without its reasoning item."
            if item["call_id"] not in answered:
                yield "No tool output found for a function call."


def _chat(body):
    if body.get("tools") and body["model"].startswith(ONLY_THROUGH_RESPONSES):
        yield "Function tools are not supported for this model in /v1/chat/completions. Use /v1/responses."
    answered = {message.get("tool_call_id") for message in body["messages"]}
    for call in (call for message in body["messages"] for call in message.get("tool_calls") or ()):
        if call.get("extra_content") != _thought_signature(call):
            yield "Function call is missing a thought_signature."
        if call["id"] not in answered:
            yield "Each tool call needs a tool message."


def _thinking(body, messages_before):
    bound = json.dumps(
        [body.get("system"), body.get("tools"), body["messages"][:messages_before]], sort_keys=True
    )
    return {"type": "thinking", "thinking": "", "signature": hashlib.sha256(bound.encode()).hexdigest()}


def _reasoning(call_id):
    return {
        "type": "reasoning",
        "id": f"rs_{call_id}",
        "summary": [],
        "encrypted_content": f"sealed-{call_id}",
    }


def _thought_signature(call):
    return {"google": {"thought_signature": f"signed-{call['id']}"}}
