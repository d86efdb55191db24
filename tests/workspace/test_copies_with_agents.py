"""Counts the copies of each rule in what the real agents send to their model."""

from itertools import product

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run
from support.hooking import connect, trust_codex_hooks
from support.scripted_model import Call, converse, reading, steps
from support.workspaces import use_agents, write_rule
from support.world import write

pytestmark = pytest.mark.real_agent

STARTS = {
    "none": {},
    "import": {"AGENTS.md": "Our ways.\n", "CLAUDE.md": "@AGENTS.md\n"},
    "separate": {
        "AGENTS.md": "Our ways.\n",
        "CLAUDE.md": "Claude's ways.\n",
        "GEMINI.md": "Gemini's ways.\n",
    },
}
AS_TYPED = (
    "Import from @types/node & <b>. Use @pytest.fixture and @scope/kit@5.x.\n\n"
    "    @Override\n    <?php echo 1;"
)
IMPORTS = (
    "@secret.md (@secret.md) **@secret.md** \\@secret.md @key\n\n    @secret.md\n\n~~~\n@secret.md\n~~~\n"
)
LONG = " Mind the details." * 20


def prepare(world, agent_id, start, has_hook):
    for name, text in {**STARTS[start], "secret.md": "SECRET", "key": "SECRET"}.items():
        write(world.project / name, text)
    write_rule(world.project, "always", f"RULE-ALWAYS {AS_TYPED}\n\n{IMPORTS}")
    write_rule(world.project, "typed", f"RULE-TYPED{LONG}", paths=["*.py"])
    write_rule(world.project, "styles", f"RULE-STYLES{LONG}", paths=["*.css"])
    write_rule(world.project / "api", "here", f"RULE-HERE{LONG}")
    write_rule(world.project / "web", "far", f"RULE-FAR{LONG}")
    world.lift_limits()
    synced = run(world.project, "sync")
    assert synced.status == 0, synced.out
    if has_hook:
        connect(world, agent_id)
        if agent_id == "codex":
            trust_codex_hooks(world)
    return synced.out


def copies(request):
    found = {
        name: request.text.count(f"RULE-{name.upper()}")
        for name in ("always", "typed", "styles", "here", "far")
    }
    return {name: count for name, count in found.items() if count}


@pytest.mark.parametrize(
    ("agent_id", "start", "folder", "hook"), list(product(AGENTS, STARTS, ("root", "api"), ("hook", "alone")))
)
def test_an_always_on_rule_arrives_once_and_a_scoped_one_where_it_applies(
    world, agent_id, start, folder, hook
):
    file = write(world.project / "api/x.py", "plum = 1\n")
    said = prepare(world, agent_id, start, hook == "hook")
    world.cwd = world.project if folder == "root" else file.parent
    options = ["--no-pure"] if (agent_id, hook) == ("opencode", "hook") else []

    first, last = converse(world, agent_id, steps(reading(agent_id, file)), options=options)

    # The user's own import doubles all of AGENTS.md for Copilot CLI, and `sync` says so.
    always = 2 if (agent_id, start) == ("copilot", "import") else 1
    assert ("make CLAUDE.md a link to AGENTS.md" in said) == (start == "import")
    at_start = {"always": always} | ({"here": 1} if folder == "api" else {})
    assert copies(first) == at_start
    on_read = {} if (agent_id, hook) == ("codex", "alone") else {"here": 1}
    if hook == "hook" or agent_id in ("claude-code", "copilot"):
        on_read["typed"] = 1
    assert copies(last) == at_start | on_read
    assert "typed" in on_read or ".agents/rules/typed.md" in first.text
    assert "here" in on_read or "api/.agents/rules/here.md" in first.text
    assert AS_TYPED in first.text
    assert "SECRET" not in last.text


def test_copilot_alone_gets_scoped_files_of_its_own(world):
    file = write(world.project / "api/x.py", "plum = 1\n")
    use_agents(world.project, "copilot")
    prepare(world, "copilot", "none", has_hook=False)
    first, last = converse(world, "copilot", steps(reading("copilot", file)))
    assert (copies(first), copies(last)) == ({"always": 1}, {"always": 1, "typed": 1, "here": 1})
    assert not (world.project / ".claude").exists()


@pytest.mark.parametrize("way", ["Write", "Bash", "Read"])
def test_claude_code_gets_a_scoped_rule_once_by_whichever_tool(world, way):
    old = write(world.project / "api/x.py", "plum = 1\n")
    prepare(world, "claude-code", "separate", has_hook=True)
    call = {
        "Write": Call("Write", {"file_path": str(old.with_name("new.py")), "content": "a = 1\n"}),
        "Bash": Call("Bash", {"command": "touch api/x.py"}),
        "Read": reading("claude-code", old),
    }[way]
    options = ["--allowedTools=Write,Bash"]
    last = converse(world, "claude-code", steps(call), "Fix api/x.py", options)[-1]
    assert copies(last) == {"always": 1, "typed": 1, "here": 1}


@pytest.mark.parametrize(
    ("agent_id", "tool", "arguments", "option"),
    [
        ("copilot", "create", {"path": "api/new.py", "file_text": "a"}, "--allow-all-tools"),
        ("gemini", "write_file", {"file_path": "api/new.py", "content": "a"}, "--yolo"),
        ("gemini", "list_directory", {"dir_path": "api"}, "--yolo"),
    ],
)
def test_other_tools_bring_a_folders_rule_once(world, agent_id, tool, arguments, option):
    prepare(world, agent_id, "none", has_hook=True)
    arguments = {key: str(world.project / one) if "path" in key else one for key, one in arguments.items()}
    last = converse(world, agent_id, steps(Call(tool, arguments)), options=[option])[-1]
    assert copies(last)["here"] == 1
    assert copies(last).get("typed", 0) == (tool != "list_directory")
