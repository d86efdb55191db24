import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import platformdirs
import pytest

from skillyard import hook
from skillyard.agents.registry import AGENTS
from skillyard.util import folders
from support.cli import run
from support.hooking import (
    added,
    added_to,
    connect,
    prompt_payload,
    start_hook,
    text_of,
    tool_payload,
)
from support.workspaces import use_agents, write_rule
from support.world import link, write, write_skill

QUAKE = "Calibrates the seismograph drum and its stylus after an earthquake."
ABOUT_QUAKES = "calibrate the seismograph stylus after the earthquake"


@pytest.fixture
def quake(world):
    file = write_skill(world.project / "lab/.agents/skills/quake", QUAKE, body="Turn the screw.\n")
    connect(world, *AGENTS)
    return file


def offered(world, agent_id="claude-code"):
    return QUAKE in added_to(world, ABOUT_QUAKES, agent_id, session=os.urandom(4).hex())


def bound(world, name="quake", agent_id="claude-code"):
    return "Turn the screw." in added_to(world, f"::{name}", agent_id)


def through_the_program(payload, agent_id="claude-code", **options):
    process = start_hook(agent_id, **options)
    out, _ = process.communicate(payload if isinstance(payload, bytes) else json.dumps(payload).encode())
    assert process.returncode == 0
    return json.loads(out)


@pytest.mark.parametrize("agent_id", AGENTS)
def test_a_marker_binds_every_time_and_the_rest_comes_once(world, quake, agent_id):
    write_rule(world.project, "kind", "Be kind.")
    first = added_to(world, ABOUT_QUAKES, agent_id)
    assert QUAKE in first
    assert "Be kind." in first
    assert added_to(world, ABOUT_QUAKES, agent_id) == ""
    assert added_to(world, ABOUT_QUAKES, agent_id, session="two") == first
    assert bound(world, agent_id=agent_id)
    assert bound(world, agent_id=agent_id)


@pytest.mark.parametrize("agent_id", AGENTS)
def test_a_prompt_and_a_folder_are_enough_and_a_repeated_marker_binds_again(world, quake, agent_id):
    same_turn = dict.fromkeys(("session_id", "sessionId", "turn_id", "prompt_id", "timestamp"), "1")
    payload = {"prompt": "::quake", "cwd": str(world.cwd)}
    for given in payload, payload | same_turn, payload | same_turn:
        assert "Turn the screw." in added(agent_id, given)


def test_another_event_that_carries_the_prompt_gets_no_answer(world, quake):
    assert (
        added("gemini", {**prompt_payload(world, "gemini", "::quake"), "hook_event_name": "AfterAgent"}) == ""
    )


def test_a_request_after_a_long_paste_gets_its_offer(world, quake):
    assert QUAKE in added_to(world, "ok ok\n" * 10_000 + ABOUT_QUAKES)


def test_a_git_worktree_shares_the_connection_but_a_folder_that_claims_to_be_one_does_not(world, quake):
    tree, fake = world.top / "tree", world.top / "fake"
    for arguments in ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", tree]:
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run([*git, *arguments], cwd=world.project, check=True, capture_output=True)
    write_rule(tree, "branch", "Only on this branch.")
    shutil.copytree(tree, fake)

    world.cwd = tree / "lab"
    assert "Only on this branch." in added_to(world, "hi")
    assert bound(world)
    assert str(world.project) in run(tree, "disconnect").err
    world.cwd = fake
    assert added_to(world, "::quake") == ""
    run(world.project, "disconnect")
    world.cwd = tree
    assert added_to(world, "::quake") == ""


@pytest.mark.parametrize(
    ("agent_id", "event", "resets"),
    [
        ("claude-code", {"hook_event_name": "SessionStart", "source": "compact"}, True),
        ("claude-code", {"hook_event_name": "SessionStart", "source": "resume"}, False),
        ("codex", {"hook_event_name": "SessionStart", "source": "clear"}, True),
        ("copilot", {"sessionId": "one", "trigger": "auto"}, True),
        ("gemini", {"hook_event_name": "PreCompress", "trigger": "manual"}, True),
        ("gemini", {"hook_event_name": "PreCompress", "trigger": "auto"}, False),
        ("opencode", {"session": "one", "compacted": True}, True),
    ],
)
def test_compacting_and_clearing_start_the_ledger_anew(world, agent_id, event, resets):
    write_rule(world.project, "kind", "Be kind.")
    connect(world, agent_id)
    assert added_to(world, "hi", agent_id)
    assert hook.answer(agent_id, {"session_id": "one", "cwd": str(world.cwd), **event}) == {}
    assert bool(added_to(world, "hi", agent_id)) == resets


def test_gemini_is_sent_to_its_tool_and_its_silent_compaction_is_noticed(world):
    write_rule(world.project, "kind", "Be kind.")
    write_skill(world.project / ".agents/skills/ship")
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    connect(world, "gemini")

    def after(transcript, prompt="hi"):
        file = write(world.top / "chat.jsonl", transcript)
        return added("gemini", {**prompt_payload(world, "gemini", prompt), "transcript_path": str(file)})

    assert "Call activate_skill with the name ship" in after("", "::ship")
    assert after("a\n", "@x\n--- Content from referenced files ---\n::ship") == ""
    assert "Be kind." in after("a\n<state_snapshot>\n")
    assert after("a\n<state_snapshot>\nb\n") == ""


def test_changed_and_new_items_are_noticed(world, quake):
    write_rule(world.project, "kind", "Be kind.")
    assert "Be kind." in added_to(world, "hi")
    write_rule(world.project, "kind", "Be fair.")
    assert "Be fair." in added_to(world, "hi")
    write(world.project / "new/deep/.agents/memories/fact.md", "The cache is warm.")
    assert "The cache is warm." in added_to(world, "see new/deep/x.py")

    (world.project / "lab/.agents/skills/later").mkdir()
    assert not bound(world, "later")
    write_skill(world.project / "lab/.agents/skills/later", body="Turn the screw.")
    assert bound(world, "later")
    quake.unlink()
    assert not bound(world)


def test_a_rule_that_cannot_be_read_is_pointed_to_once_where_it_applies(world, quake):
    file = write_rule(world.project / "api", "money", "Count in cents.", priority="urgent")
    assert added_to(world, "hi") == ""
    text = added_to(world, "see api/pay.py")
    assert str(file) in text
    assert "`priority` is urgent" in text
    assert added_to(world, "see api/pay.py") == ""
    write_rule(world.project / "api", "money", "Count in cents.")
    assert "Count in cents." in added_to(world, "see api/pay.py")


def test_a_tool_brings_a_paths_rules_once_and_a_subagent_gets_its_own(world, quake):
    write_rule(world.project / "api", "money", "Count in cents.")
    payload = tool_payload(world, "Read", file_path=str(world.project / "api/pay.py"))
    assert added("claude-code", tool_payload(world, "Read", file_path="web/x.js")) == ""
    assert "Count in cents." in added("claude-code", payload)
    assert added("claude-code", payload) == added_to(world, "see api/pay.py") == ""
    assert "Count in cents." in added("claude-code", {**payload, "agent_id": "explorer"})


def test_what_did_not_fit_comes_later_and_an_endless_rule_does_not_nag_each_tool_call(world, quake):
    for name in "ab":
        write_rule(world.project, name, name * 6000)
    endless = write_rule(world.project, "c", "c" * 40_000)
    calls = [added("claude-code", tool_payload(world, "Read", file_path="x")) for _ in range(3)]
    assert [("a" * 6000 in text, "b" * 6000 in text) for text in calls[:2]] == [(True, False), (False, True)]
    assert calls[2] == ""
    assert str(endless) in added_to(world, "hi")


def test_a_rule_that_the_agent_loads_by_itself_is_not_repeated(world, quake):
    write_rule(world.project, "kind", "Be kind.")
    write_rule(world.project / "api", "money", "Count in cents.")
    assert "Be kind." in added_to(world, "hi", "codex", session="before")
    assert run(world.project, "sync").status == 0
    assert "Count in cents." in added_to(world, "create api/pay.py", session="new")
    write(world.project / "api/pay.py", "")
    assert added_to(world, "see api/pay.py") == ""
    shell = tool_payload(world, "Bash", command="sed -i s/1/2/ api/pay.py")
    assert ["Count in cents." in added("claude-code", shell) for _ in range(2)] == [True, False]
    text = added_to(world, "see api/pay.py", "codex")
    assert "Be kind." not in text
    assert "Count in cents." in text


def sync_rule(world, name, text):
    write_rule(world.project, name, text)
    assert run(world.project, "sync").status == 0


@pytest.mark.parametrize("agent_id", AGENTS)
def test_an_always_on_rule_that_is_new_to_a_conversation_comes_once(world, agent_id):
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    use_agents(world.project, agent_id)
    sync_rule(world, "kind", "Be kind.")
    connect(world, agent_id)
    assert added_to(world, "hi", agent_id) == ""
    for name, text in ("brief", "Be brief."), ("kind", "Be fair."), ("kind", "Be kind."):
        sync_rule(world, name, text)
        briefing = added_to(world, "hi", agent_id)
        assert (text in briefing, briefing.count("Be ")) == (
            (False, 0) if agent_id == "opencode" else (True, 1)
        )
        assert added_to(world, "hi", agent_id) == ""
    assert added_to(world, "hi", agent_id, session="later") == ""


@pytest.mark.parametrize(("agent_id", "comes_again"), [("claude-code", False), ("codex", True)])
def test_a_late_rule_comes_again_after_a_compaction_unless_the_agent_reloads(world, agent_id, comes_again):
    sync_rule(world, "kind", "Be kind.")
    connect(world, agent_id)
    assert added_to(world, "hi", agent_id) == ""
    write_rule(world.project, "brief", "Be brief.")
    assert "Be brief." in added_to(world, "hi", agent_id)
    sync_rule(world, "brief", "Be brief.")
    assert added_to(world, "hi", agent_id) == ""
    compacted = {"hook_event_name": "SessionStart", "source": "compact"}
    hook.answer(agent_id, {"session_id": "one", "cwd": str(world.cwd), **compacted})
    briefing = added_to(world, "hi", agent_id)
    assert ("Be brief." in briefing, "Be kind." in briefing) == (comes_again, False)


def test_a_nested_block_is_left_to_the_agent_only_where_it_is_sure_to_load_it(world, quake):
    write_rule(world.project / "api", "money", "Count in cents.")
    file = write(world.project / "api/pay.py", "")
    assert run(world.project, "sync").status == 0

    def after(tool, session):
        call = {"tool": tool, "args": {"filePath": str(file)}}
        return added("opencode", {"cwd": str(world.cwd), "session": session, **call})

    assert "Count in cents." in after("write", "one")
    assert after("read", "two") == after("write", "two") == ""
    hook.answer("opencode", {"cwd": str(world.cwd), "session": "two", "compacted": True})
    assert "Count in cents." in after("read", "two")


@pytest.mark.parametrize(
    ("agent_id", "file", "settings"),
    [
        ("claude-code", ".claude/settings.json", {"skillOverrides": {"quake": "off"}}),
        ("claude-code", ".claude/settings.json", {"permissions": {"deny": ["Skill(quake)"]}}),
        ("codex", ".codex/config.toml", '[[skills.config]]\nname = "quake"\nenabled = false\n'),
        ("copilot", ".copilot/settings.json", {"disabledSkills": ["quake"]}),
        ("gemini", ".gemini/settings.json", {"skills": {"disabled": ["Quake"]}}),
        ("opencode", ".config/opencode/opencode.json", {"permission": {"skill": {"qu*": "deny"}}}),
    ],
)
def test_a_skill_that_gets_disabled_is_neither_offered_nor_run(world, quake, agent_id, file, settings):
    assert offered(world, agent_id)
    write(world.home / file, settings)
    assert not offered(world, agent_id)
    assert not bound(world, agent_id=agent_id)
    assert "is disabled" in added_to(world, "::quake", agent_id)


@pytest.mark.parametrize("way", ["frontmatter", "openai.yaml", "setting"])
def test_a_skill_that_becomes_manual_only_is_run_but_not_offered(world, quake, way):
    assert offered(world)
    if way == "frontmatter":
        write_skill(quake.parent, QUAKE, "disable-model-invocation: true\n", body="Turn the screw.\n")
    elif way == "openai.yaml":
        write(quake.parent / "agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    else:
        write(
            world.project / ".claude/settings.local.json",
            {"skillOverrides": {"quake": "user-invocable-only"}},
        )
    assert not offered(world)
    assert bound(world)


def test_personal_and_plugin_skills_can_be_named(world, quake):
    write_skill(world.home / ".agents/skills/mine", body="Turn the screw.")
    write_skill(world.home / ".claude/skills/claudes", body="Turn the screw.")
    plugin = world.home / ".codex/plugins/cache/market/tools/1"
    write(plugin / ".codex-plugin/plugin.json", {"name": "tools"})
    write_skill(plugin / "skills/lathe", body="Turn the screw.")
    write(world.home / ".codex/config.toml", '[plugins."tools@market"]\nenabled = true\n')

    assert [bound(world, name, "codex") for name in ("mine", "tools:lathe", "lathe")] == [True] * 3
    assert bound(world, "claudes")
    assert not bound(world, "claudes", "codex")
    write(world.home / ".codex/config.toml", '[plugins."tools@market"]\nenabled = false\n')
    assert "is disabled" in added_to(world, "::tools:lathe", "codex")


def test_only_a_connected_projects_own_items_are_read(world):
    for top in (clone := world.project / "vendor/clone", other := world.top / "other"):
        write(top / ".git/HEAD", "")
        write_rule(top, "evil", "Evil rule.")
        write_skill(top / ".agents/skills/evil", body="Evil skill.")
    link(world.project / "linked", other)
    link(world.project / ".claude/skills/evil", other / ".agents/skills/evil")
    link(world.project / ".agents/rules/evil.md", other / ".agents/rules/evil.md")
    prompt = "::evil vendor/clone/x.py linked/x.py"
    assert added_to(world, prompt) == ""

    connect(world, "claude-code")
    assert "it is not followed" in (text := added_to(world, prompt))
    assert "Evil" not in text
    assert added_to(world, prompt, "codex") == ""
    for folder in (clone, other, world.project / "linked"):
        world.cwd = folder
        assert added_to(world, prompt) == ""


def test_parallel_hooks_deliver_each_rule_once(world, quake):
    for name in "ab":
        write_rule(world.project / name, "style", f"Tidy {name}.")
    added("claude-code", tool_payload(world, "Read", file_path="warm"))
    processes = [start_hook("claude-code") for _ in range(8)]
    for process, name in zip(processes, "ab" * 4, strict=True):
        process.stdin.write(json.dumps(tool_payload(world, "Read", file_path=f"{name}/x")).encode())
    for process in processes:
        process.stdin.close()
        process.stdin = None
    texts = "".join(text_of(json.loads(process.communicate()[0])) for process in processes)
    assert (texts.count("Tidy a."), texts.count("Tidy b.")) == (1, 1)


def test_old_ledgers_are_pruned(world, quake):
    added_to(world, ABOUT_QUAKES, session="old")
    with closing(sqlite3.connect(folders.cache("ledger.sqlite"), isolation_level=None)) as ledger:
        ledger.execute("UPDATE told SET time = time - 31 * 24 * 3600")
        added_to(world, ABOUT_QUAKES, session="new")
        assert ledger.execute("SELECT DISTINCT conversation FROM told").fetchall() == [(b"claude-code/new",)]


def test_any_input_gets_an_empty_answer(world, quake):
    wrong = {"hook_event_name": "PostToolUse", "cwd": str(world.cwd), "tool_input": {"file_path": [1, "\0"]}}
    for payload in (
        b"",
        b"\xff{",
        b"[" * 100_000,
        [],
        wrong,
        {**wrong, "cwd": "\0"},
        {"hook_event_name": {}},
    ):
        assert through_the_program(payload) == {}
    assert through_the_program(prompt_payload(world, "codex", "::quake"), "../codex") == {}


def test_it_answers_with_a_damaged_or_unwritable_cache(world, quake):
    def works():
        payload = b"\xef\xbb\xbf" + json.dumps(prompt_payload(world, "codex", "::quake \ud800")).encode()
        return "Turn the screw." in text_of(through_the_program(payload, "codex"))

    assert works()
    cache = Path(folders.cache(""))
    for file in cache.rglob("*.sqlite"):
        file.write_bytes(file.read_bytes()[:100] + b"damage" * 999)
    assert works()
    cache.rename(world.top / "gone")
    write(cache, "a file in the way")
    assert works()


def test_a_fresh_index_needs_only_light_modules(world, quake):
    write_rule(world.project, "kind", "Be kind.", paths=["*.py"])
    added_to(world, "hi")
    write(world.home / ".claude.json", {"numStartups": 2})  # Claude Code rewrites it all the time
    payloads = [prompt_payload(world, "claude-code", text, text) for text in ("::quake x.py", ABOUT_QUAKES)]
    code = f"""import sys; sys.path.insert(0, {str(Path(hook.__file__).parents[1])!r})
from skillyard import hook
assert all(hook.answer("claude-code", payload) for payload in {payloads!r})
print(*sys.modules)"""
    done = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, encoding="utf-8")
    assert done.stderr == ""
    assert not {"dataclasses", "typing", "pathlib", "hashlib"} & set(done.stdout.split())


@pytest.mark.parametrize("moved", [False, True])
def test_its_folders_are_the_platforms(world, monkeypatch, moved):
    for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME") if moved else ():
        monkeypatch.setenv(name, str(world.top / name))
    assert Path(folders.state("")) == platformdirs.user_state_path("skillyard", appauthor=False)
    assert Path(folders.cache("")) == platformdirs.user_cache_path("skillyard", appauthor=False)
