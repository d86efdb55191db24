import anthropic

from skillyard import Runtime

skills, create = Runtime(".agents/skills"), anthropic.Anthropic().messages.create
ask = {"model": "claude-sonnet-5", "max_tokens": 4096, "system": skills.catalog().text}
chat = [{"role": "user", "content": skills.begin_turn(input("> "))}]
while (reply := create(messages=chat, tools=skills.anthropic_tools(), **ask)).stop_reason == "tool_use":
    calls = [block for block in reply.content if block.type == "tool_use"]
    results = [skills.call(call.name, call.input).for_anthropic(call.id) for call in calls]
    chat += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
print("".join(block.text for block in reply.content if block.type == "text"))
