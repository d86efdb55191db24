import openai

from skillyard import Runtime

skills, create = Runtime(".agents/skills"), openai.OpenAI().chat.completions.create
chat = [{"role": "system", "content": skills.catalog().text}]
chat.append({"role": "user", "content": skills.begin_turn(input("> "))})
while (m := create(model="qwen3", messages=chat, tools=skills.openai_tools()).choices[0].message).tool_calls:
    chat.append(m)
    for call in m.tool_calls:
        chat.append(skills.call(call.function.name, call.function.arguments).for_openai(call.id))
print(m.content)
