import asyncio

from agents import Agent, FunctionTool, Runner
from skillyard import Runtime

skills = Runtime(".agents/skills")


async def answer(prompt):
    chat = skills.conversation()
    message = await chat.abegin_turn(prompt)

    async def call(context, arguments):
        return (await chat.acall(context.tool_name, arguments)).text

    tools = [
        FunctionTool(tool["name"], tool["description"], tool["input_schema"], call, strict_json_schema=False)
        for tool in chat.anthropic_tools()
    ]
    agent = Agent("Assistant", instructions=chat.catalog().text, tools=tools, model="gpt-5")
    return (await Runner.run(agent, message)).final_output


print(asyncio.run(answer(input("> "))))
