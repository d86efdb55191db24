import asyncio

from pydantic_ai import Agent, Tool

from skillyard import Runtime

skills = Runtime(".agents/skills")


async def answer(prompt):
    chat = skills.conversation()
    message = await chat.abegin_turn(prompt)

    def as_tool(name, description, input_schema):
        async def call(**arguments):
            return (await chat.acall(name, arguments)).text

        return Tool.from_schema(call, name, description, input_schema)

    tools = [as_tool(**tool) for tool in chat.anthropic_tools()]
    agent = Agent("openai-chat:gpt-5", instructions=chat.catalog().text, tools=tools)
    return (await agent.run(message)).output


print(asyncio.run(answer(input("> "))))
