"""A skill's `disallowed-tools` holds in Claude Code, as `lint` assumes."""

import pytest

from skillyard.agents.registry import AGENTS
from support.claude_code import CLAUDE
from support.scripted_model import Call, converse, steps
from support.world import write


@pytest.mark.real_agent
@pytest.mark.parametrize("tool", ["Read", "Write"])
def test_only_the_disallowed_tool_is_denied(world, tool):
    text = f"---\ndescription: Tidies.\ndisallowed-tools: {tool}\n---\nTidy up.\n"
    write(world.project / ".claude/skills/tidy/SKILL.md", text)
    note = write(world.project / "note.txt", "tulips")
    requests = converse(world, CLAUDE, steps(Call("Read", {"file_path": str(note)})), "/tidy")
    is_denied = "tulips" not in requests[-1].results[0]
    assert is_denied == (tool == "Read" and AGENTS[CLAUDE].withholds_tools)
