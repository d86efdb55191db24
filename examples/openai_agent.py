import openai

from skillyard import Runtime

skills, create = Runtime(".agents/skills"), openai.OpenAI().responses.create
chat = [{"role": "user", "content": skills.begin_turn(input("> "))}]
ask = {"model": "gpt-5.6", "instructions": skills.catalog().text, "tools": skills.responses_tools()}
reply = create(input=chat, **ask)
while calls := [item for item in reply.output if item.type == "function_call"]:
    chat += [*reply.output, *(skills.call(c.name, c.arguments).for_responses(c.call_id) for c in calls)]
    reply = create(input=chat, **ask)
print(reply.output_text)
