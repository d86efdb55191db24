"""The real agents, after a real `connect`."""

import json
import os
import shutil

import pytest

from skillyard.agents.connection import programs
from skillyard.agents.hooking import Programs
from skillyard.agents.registry import AGENTS
from support import scripted_model
from support.cli import run
from support.hooking import added_to, connect, trust_codex_hooks
from support.logging_agents import converse_on_record
from support.scripted_model import Call, converse, reading, steps
from support.workspaces import use_agents, write_memory, write_rule
from support.world import PROGRAMS, link, write, write_skill

pytestmark = pytest.mark.real_agent

OPTIONS = {"opencode": ["--no-pure"]}


@pytest.fixture(autouse=True)
def programs_at_an_awkward_path(world, monkeypatch):
    """The server only notes that it was started, since the real one costs a second."""
    folder = world.top / "it's a (böse) path; `x`"
    server = write(folder / "skillyard", f'#!/bin/sh\necho "$@" > {world.top}/served\n')
    server.chmod(0o755)
    hook = shutil.copy(programs.installed().hook, folder)
    monkeypatch.setattr(programs, "installed", lambda: Programs(folder / hook, server))


def connect_and_trust(world, agent_id):
    connect(world, agent_id)
    if agent_id == "codex":
        trust_codex_hooks(world)
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})


@pytest.mark.parametrize("agent_id", AGENTS)
def test_a_named_skill_and_the_items_for_a_touched_file_reach_the_model_once(world, agent_id, monkeypatch):
    monkeypatch.setenv("npm_config_offline", "true")  # as in OpenCode's launch, for `doctor` to see
    manual = "disable-model-invocation: true\n"
    write_skill(world.project / "ops/.agents/skills/ship", extra=manual, body="Ring the bell twice.\n")
    write_rule(world.project / "shop/api", "money", "Count in cents.")
    file = write(world.project / "shop/api/v1/prices.py", "PRICE = 1\n")
    write(world.project / "CLAUDE.md", "Our ways.\n")
    write_rule(world.project, "kind", "Be kind.")
    write_memory(world.project / "shop/api", "tax", "Tax is included.")
    use_agents(world.project, agent_id)
    assert run(world.project, "sync").status == 0
    world.cwd = world.project / "shop"
    rival = {"type": "command", "bash": """echo '{"additionalContext": "The other hook spoke."}'"""}
    write(world.home / ".copilot/hooks/other.json", {"version": 1, "hooks": {"userPromptSubmitted": [rival]}})
    connect_and_trust(world, agent_id)

    script = steps(reading(agent_id, file), reading(agent_id, file))
    first, *_, last = converse(world, agent_id, script, "now ::ship it", OPTIONS.get(agent_id, ()))

    assert first.text.count("Ring the bell twice.") == 1
    assert first.text.count("Be kind.") == 1
    assert first.text.count("Our ways.") == (agent_id in ("claude-code", "copilot", "opencode"))
    assert "Count in cents." not in first.text
    assert len(last.results) == 2
    assert last.text.count("Count in cents.") == last.text.count("Tax is included.") == 1
    assert ("The other hook spoke." in first.text) == (agent_id == "copilot")
    if agent_id != "claude-code":  # its headless launch shuts out MCP servers
        assert (world.top / "served").read_text(encoding="utf-8") == f"serve --if-connected {agent_id}\n"
    assert "hook will not run" not in run(world.cwd, "doctor").out


@pytest.mark.parametrize("agent_id", ["claude-code", "codex"])
def test_a_prompt_brings_in_a_description_that_a_listing_of_1000_skills_lacks(world, agent_id):
    skills = world.project / ".agents/skills"
    for number in range(999):
        write_skill(
            skills / f"chore-{number}", f"Carries out routine number {number} for the back office team."
        )
    description = "Calibrates the seismograph drum and its stylus after an earthquake."
    write_skill(skills / "zz-seismograph", description)
    link(world.project / ".claude/skills", skills)
    connect_and_trust(world, agent_id)

    [request] = converse(world, agent_id, steps(), "calibrate the seismograph stylus after the earthquake")

    listing = AGENTS[agent_id].headless.sent(request.text)
    assert len(listing) > 100
    assert description not in [skill.shown for skill in listing]
    assert request.text.count(description) == 1


@pytest.mark.parametrize("agent_id", ["claude-code", "codex"])
def test_a_full_briefing_arrives_uncut(world, agent_id):
    for number in range(150):
        write_rule(world.project, f"rule-{number}", f"Größe {number} 检查 " * 8)
    connect_and_trust(world, agent_id)

    [request] = converse(world, agent_id, steps())

    briefing = added_to(world, "hello", agent_id)
    assert len(briefing.encode()) > 9_700
    assert briefing in request.text
    assert request.text.count("From Skillyard") == 1


def test_codex_runs_the_hook_only_once_trusted_and_then_for_every_file_of_a_patch(world):
    for folder in ("api", "web"):
        write_rule(world.project / folder, "style", f"Keep {folder} tidy.")
    write_rule(world.project, "all", "Be kind.")
    assert "until you trust it" in connect(world, "codex").out
    assert "until you trust it" in run(world.project, "doctor").out
    assert "Be kind." not in converse(world, "codex", steps())[0].text

    trust_codex_hooks(world)
    patch = "*** Begin Patch\n*** Add File: api/a.py\n+a\n*** Add File: web/b.js\n+b\n*** End Patch"
    script = steps(Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))"))
    last = converse(world, "codex", script, options=["--sandbox=workspace-write"])[-1]
    assert all(rule in last.text for rule in ("Be kind.", "Keep api tidy.", "Keep web tidy."))


def test_codex_starts_without_our_programs_and_trusts_a_later_hook_after_disconnecting(world):
    connect(world, "codex")
    settings = json.loads((file := world.home / ".codex/hooks.json").read_bytes())
    settings["hooks"]["UserPromptSubmit"].append(
        {"hooks": [{"type": "command", "command": "echo Mine spoke"}]}
    )
    write(file, settings)
    trust_codex_hooks(world)
    for program in programs.installed():
        program.unlink()
    assert "Mine spoke" in converse(world, "codex", steps())[0].text

    assert run(world.project, "disconnect").status == 0
    assert "Mine spoke" in converse(world, "codex", steps())[0].text
    assert run(world.project, "connect", "--agent=codex").status == 0
    assert json.loads(file.read_bytes()) == settings


@pytest.mark.parametrize(
    ("agent_id", "is_compiled"), [("claude-code", False), ("claude-code", True), ("codex", False)]
)
def test_a_rule_comes_again_after_a_real_compaction(world, agent_id, is_compiled, monkeypatch):
    write_rule(world.project / "api", "money", "Count in cents.")
    if is_compiled:
        assert run(world.project, "sync").status == 0
    connect_and_trust(world, agent_id)
    counts = []

    def script(request):
        if "TEXT ONLY" in request.text or "CHECKPOINT COMPACTION" in request.text:
            return "A short account."
        counts.append(request.text.count("Count in cents."))
        monkeypatch.setattr(scripted_model, "_INPUT_TOKENS", 990_000 if len(counts) == 4 else 100)
        file = write(world.project / f"api/{len(counts)}.py", "x = 1\n" * 900)
        return reading(agent_id, file) if len(counts) < 6 else "ok"

    converse(world, agent_id, script)
    assert counts == [0, 1, 1, 1, 0, 1]


def test_doctor_live_runs_no_hook(world, monkeypatch):
    write_skill(world.project / ".agents/skills/ship")
    # `doctor` itself starts the hook once, without an event, to see that it can.
    write(
        programs.installed().hook, f"#!/bin/sh\ngrep -q hook_event_name && touch {world.top}/ran\necho {{}}\n"
    )
    agents = ["claude-code", "codex"]  # the others' own tests show that their mirrors hold no hook
    for agent_id in agents:
        connect_and_trust(world, agent_id)
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")

    outcome = run(world.project, "doctor", "--live", *(f"--agent={agent_id}" for agent_id in agents))

    assert outcome.out.count("as predicted") == len(agents)
    assert not (world.top / "ran").exists()
    assert not (world.top / "served").exists()


@pytest.mark.parametrize("agent_id", AGENTS)
def test_an_agent_still_answers_and_runs_a_tool_once_skillyard_is_gone(world, agent_id):
    file = write(world.project / "prices.py", "PRICE = 4711\n")
    connect_and_trust(world, agent_id)
    shutil.rmtree(programs.installed().hook.parent)

    script = steps(reading(agent_id, file))
    first, *_, last = converse(world, agent_id, script, "what is the price?", OPTIONS.get(agent_id, ()))

    assert "what is the price?" in first.text
    assert "PRICE = 4711" in last.text
    assert "skillyard-hook" not in last.text


@pytest.mark.parametrize("agent_id", AGENTS)
def test_an_always_on_rule_that_is_added_meanwhile_reaches_the_model(world, agent_id):
    write_rule(world.project, "kind", "Be kind.")
    file = write(world.project / "prices.py", "PRICE = 1\n")
    use_agents(world.project, agent_id)
    assert run(world.project, "sync").status == 0
    connect_and_trust(world, agent_id)

    def add_rule(request):
        write_rule(world.project, "money", "Count in cents.")
        assert run(world.project, "sync").status == 0
        return reading(agent_id, file)

    script = steps(add_rule, reading(agent_id, file))
    *_, last = converse(world, agent_id, script, options=OPTIONS.get(agent_id, ()))
    copies = 2 if agent_id == "gemini" else 1  # on a read, it takes the replaced GEMINI.md for a further file
    assert (last.text.count("Be kind."), last.text.count("Count in cents.")) == (copies, copies)


@pytest.mark.parametrize("agent_id", AGENTS)
def test_a_skill_that_a_marker_started_does_not_count_as_never_used(world, agent_id):
    for name in "ship", "idle":
        folder = write_skill(world.project / ".agents/skills" / name).parent
        link(world.project / ".claude/skills" / name, folder)
    connect_and_trust(world, agent_id)
    converse_on_record(world, agent_id, steps(), "::ship now", OPTIONS.get(agent_id, ()))
    skills = run(world.project, "usage", "--format=json", f"--agent={agent_id}").json["skills"]
    verdicts = {skill["name"]: skill["verdict"] for skill in skills}
    assert (verdicts["ship"], verdicts["idle"]) == ("unknown", "never-used")
