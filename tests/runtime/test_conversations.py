import asyncio
import os
import subprocess
import sys

import pytest

from skillyard import Runtime
from support.scripted_model import Call, scripted_model, steps
from support.world import REPOSITORY, write, write_skill

SCRIPT = {"skill": "notes", "path": "scripts/go.py"}


@pytest.fixture
def folder(tmp_path):
    write_skill(tmp_path / "notes", extra="allowed-tools: Bash(git status)\n")
    write(tmp_path / "notes/scripts/go.py", "open('ran', 'w').close()\nprint('went')\n")
    return tmp_path


def test_conversations_share_neither_grants_nor_history(folder):
    runtime = Runtime(folder, cwd=folder)
    one, other = runtime.conversation(), runtime.conversation()
    one.activate("notes")
    assert [chat.allows("Bash", "git status") for chat in (one, other, runtime)] == [True, False, False]
    assert "Follow the steps" in other.activate("notes")
    other.begin_turn("Next")
    assert one.allows("Bash", "git status")


def test_a_wait_for_approval_holds_up_no_other_conversation_and_can_be_cancelled(folder):
    async def main():
        asked, may_go = asyncio.Event(), asyncio.Event()

        async def approve(request):
            asked.set()
            return await may_go.wait()

        runtime = Runtime(folder, cwd=folder, approve=approve)
        one, other = runtime.conversation(), runtime.conversation()
        waiting = asyncio.create_task(one.acall("RunSkillScript", SCRIPT))
        await asked.wait()
        assert "Follow the steps" in (await other.acall("Skill", {"skill": "notes"})).text
        waiting.cancel()
        await asyncio.wait([waiting])
        may_go.set()
        await one.abegin_turn("Again")
        assert not (folder / "ran").exists()
        assert "went" in (await one.acall("RunSkillScript", SCRIPT)).text

    asyncio.run(asyncio.wait_for(main(), 60))


@pytest.mark.parametrize("name", ["openai_agents_sdk", "pydantic_ai_agent"])
def test_a_framework_hosts_skills(name):
    def choose(request):
        return Call("Skill", {"skill": "release-notes"}) if "Drafts release notes" in request.text else "No."

    example, shop = REPOSITORY / f"examples/{name}.py", REPOSITORY / "examples/shop"
    read = Call("ReadSkillFile", {"skill": "release-notes", "path": "references/style.md"})
    with scripted_model(steps(choose, read, lambda request: request.results[1])) as server:
        env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none", "no_proxy": "127.0.0.1"}
        env |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "PYTHONUTF8": "1"}  # traces would go to OpenAI
        done = subprocess.run(
            [sys.executable, example],
            cwd=shop,
            env=os.environ | env,
            input="Write the changelog\n",
            capture_output=True,
            encoding="utf-8",
        )
    style = (shop / ".agents/skills/release-notes/references/style.md").read_text("utf-8")
    assert style in done.stdout, done.stderr
    assert f"```python\n{example.read_text('utf-8')}```" in (REPOSITORY / "docs/runtime.md").read_text(
        "utf-8"
    )
