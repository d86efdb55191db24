import json
import shutil
import stat
import subprocess
import sys

import pytest

from skillyard.agents import hooking
from skillyard.agents.connection import connected, programs
from skillyard.agents.hooking import Programs
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import snapshot
from support.cli import run
from support.hooking import added_to, connect, prompt_payload
from support.workspaces import write_rule
from support.world import link, write

THEIRS = {"hooks": [{"type": "command", "command": "notify"}]}
SETTINGS = {
    ".claude/settings.json": json.dumps({"z": 1, "hooks": {"UserPromptSubmit": [THEIRS], "PostToolUse": []}}),
    ".claude.json": '\ufeff{\r\n\t"apiKey": "secret",\r\n\t"mcpServers": {\r\n\t}\r\n}',
    ".codex/hooks.json": "{ }",
    ".codex/config.toml": "# mine\nmodel = 'x'  # why\n\n[mcp_servers.a]\ncommand = 'a'\n\n# on\n[features]",
    ".gemini/settings.json": '{\n    // mine\n    "ui": {"theme": "x"} /* why */\n}\n',
    ".config/opencode/opencode.jsonc": '// mine\n{\n  "mcp": {\n    // none yet\n  },\n}\n',
}


def settings_in(home):
    """All but Skillyard's own state and cache."""
    own = (".local", ".cache", "Library", "AppData")
    return {path.name: snapshot(path) for path in home.iterdir() if path.name not in own}


@pytest.fixture
def lived_in(world):
    for name, text in SETTINGS.items():
        write(world.home / name, text)
    return settings_in(world.home)


def move_programs(world, monkeypatch, name):
    folder, old = world.top / name, programs.installed()
    folder.mkdir()
    moved = Programs(*(folder / shutil.copy(program, folder) for program in (old.hook, old.server)))
    monkeypatch.setattr(programs, "installed", lambda: moved)
    return folder


def idle_hooks(world):
    return run(world.project, "doctor", "--verbose").out.partition("hook will not run")[2]


@pytest.mark.parametrize("way_back", ["disconnect", "undo"])
@pytest.mark.parametrize("has_settings", [True, False])
def test_connecting_is_idempotent_and_can_be_taken_back_byte_for_byte(world, request, has_settings, way_back):
    before = request.getfixturevalue("lived_in") if has_settings else {}
    project = snapshot(world.project)
    shown = connect(world, *AGENTS).out
    once_connected = settings_in(world.home)

    assert shown.count(programs.installed().hook.as_posix()) >= len(AGENTS)
    assert "secret" not in shown
    assert snapshot(world.project) == project
    assert "Already connected" in connect(world, *AGENTS).out
    assert settings_in(world.home) == once_connected != before
    assert run(world.project, way_back).status == 0
    assert settings_in(world.home) == before
    assert added_to(world, "::anything") == ""


def test_a_dry_run_shows_the_change_and_the_steps_left_and_writes_nothing(world):
    report = run(
        world.project, "connect", "--agent=codex", "--agent=gemini", "--dry-run", "--format=json"
    ).json
    assert {change["what"] for change in report["changes"]} >= {"hooks.BeforeAgent", "mcp_servers.skillyard"}
    assert [step["agent"] for step in report["steps"] if "trust" in step["fix"]] == ["codex", "gemini"]
    assert list(world.home.iterdir()) == []


def test_it_grants_no_trust(world):
    connect(world, *AGENTS)
    files = (
        leaf
        for top in settings_in(world.home).values()
        for leaf in getattr(top, "entries", {"": top}).items()
    )
    assert not [name for name, file in files if b"trust" in file.data.lower() or "trust" in name.lower()]


def test_later_edits_survive_disconnecting(world, lived_in):
    def edit(name, content):
        return content + b"\n# later\n[later]\n" if name.endswith("toml") else content + b"\n\n"

    connect(world, *AGENTS)
    for name in SETTINGS:
        write(world.home / name, edit(name, (world.home / name).read_bytes()))
    write(plugin := world.home / ".config/opencode/plugins/skillyard.js", "// my own")

    assert run(world.project, "connect", "--agent=opencode").status == 1
    assert run(world.project, "disconnect").status == 0
    for name, text in SETTINGS.items():
        assert b"".join((world.home / name).read_bytes().split()) == b"".join(
            edit(name, text.encode()).split()
        )
    assert plugin.read_bytes() == b"// my own"


def test_links_and_permissions_stay(world):
    real = write(world.top / "dotfiles/claude.json", "{}\n")
    real.chmod(0o640)
    link(settings := world.home / ".claude/settings.json", real)
    connect(world, "claude-code")
    assert settings.is_symlink()
    assert b"skillyard-hook" in real.read_bytes()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    run(world.project, "disconnect")
    assert settings.is_symlink()
    assert real.read_bytes() == b"{}\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", "{ // no comments here\n}"),
        (".claude/settings.json", '{"hooks": []}'),
        (".codex/config.toml", "model ="),
        (".gemini/settings.json", '{"a": 1'),
        (".copilot/mcp-config.json", b"\xff\xfe{\0}\0"),
    ],
)
def test_a_broken_file_is_named_and_stops_only_its_agent(world, name, content):
    write(world.home / name, content)
    folder = name.partition("/")[0]
    before = settings_in(world.home)[folder]
    outcome = run(world.project, "connect", *(f"--agent={agent_id}" for agent_id in AGENTS))
    assert outcome.status == 2
    assert str(world.home / name) in outcome.err
    assert settings_in(world.home)[folder] == before
    assert len(connected.load()[str(world.project)]) == len(AGENTS) - 1


def test_a_moved_program_is_reported_and_repaired_in_place(world, lived_in, monkeypatch):
    old = move_programs(world, monkeypatch, "old place")
    connect(world, *AGENTS)
    move_programs(world, monkeypatch, "new place")
    shutil.rmtree(old)
    assert idle_hooks(world).count("its program is gone") == len(AGENTS)

    changes = run(world.project, "connect", "--format=json").json["changes"]
    assert {change["action"] for change in changes} == {"update"}
    assert "old place" not in repr(settings_in(world.home))
    assert "its program is gone" not in idle_hooks(world)
    run(world.project, "disconnect")
    assert settings_in(world.home) == lived_in


def test_the_registration_goes_with_the_last_project(world, lived_in):
    write_rule(world.project, "kind", "Be kind.")
    write(other := world.top / "other/skillyard.toml", "")
    connect(world, "claude-code")
    assert run(other.parent, "connect", "--agent=claude-code").status == 0
    run(other.parent, "disconnect")
    assert b"skillyard-hook" in (world.home / ".claude/settings.json").read_bytes()
    assert "Be kind." in added_to(world, "hi")
    run(world.project, "disconnect")
    assert settings_in(world.home) == lived_in


def test_a_server_of_the_users_own_is_kept(world):
    file = write(world.home / ".claude.json", text := '{"mcpServers": {"skillyard": {"url": "x"}}}')
    assert "which is yours" in connect(world, "claude-code").out
    run(world.project, "disconnect")
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize("wait", [500, 10_000])
def test_the_users_own_wait_for_servers_stays(world, wait):
    file = write(world.home / ".codex/config.toml", own := f"mcp_optional_startup_grace_ms = {wait}\n")
    connect(world, "codex")
    assert file.read_bytes().startswith(own.encode())
    write(file, b"# later\n" + file.read_bytes())
    run(world.project, "disconnect")
    assert file.read_bytes().split() == f"# later\n{own}".encode().split()


def test_a_home_is_no_project(world):
    assert run(world.home, "connect", "--agent=codex").status == 2


@pytest.mark.parametrize(
    ("agent_id", "name", "content", "cause"),
    [
        ("claude-code", "project/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("claude-code", ".claude/settings.json", {}, "no longer registered"),
        ("codex", ".codex/config.toml", "features.hooks = false", "features.hooks"),
        ("copilot", ".copilot/hooks/a.json", {"hooks": {"userPromptTransformed": [{}]}}, "only one hook"),
        ("copilot", "project/.github/copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", ".gemini/trustedFolders.json", {}, "not trusted"),
        ("opencode", ".config/opencode/package.json", {}, "plugin library"),
    ],
)
def test_doctor_names_what_keeps_the_hook_from_running(world, agent_id, name, content, cause):
    assert idle_hooks(world) == ""
    write(world.home / ".copilot/config.json", {"trustedFolders": [str(world.project)]})
    connect(world, agent_id)
    write((world.top if name.startswith("project") else world.home) / name, content)
    assert cause in idle_hooks(world)


def registered(world):
    hooks = json.loads((world.home / ".claude/settings.json").read_bytes())["hooks"]
    return [handler for group in hooks["UserPromptSubmit"] for handler in group["hooks"]]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh", "powershell"])
def test_the_command_passes_the_prompt_on_and_is_silent_once_its_program_is_gone(world, monkeypatch, shell):
    is_powershell = shell.startswith("p")
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    write_rule(world.project, "kind", "Be kind.")
    connect(world, "gemini")
    folder = move_programs(world, monkeypatch, "José's ‘own’ (x86)")
    command = programs.installed().command("gemini", powershell=is_powershell)
    assert hooking.program_in(command) == programs.installed().hook.as_posix()

    def answer():
        words = [shell, *(["-NoProfile", "-Command"] if is_powershell else ["-c"]), command]
        payload = json.dumps(prompt_payload(world, "gemini", "hi"))
        done = subprocess.run(words, input=payload, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    assert "Be kind." in answer()
    shutil.rmtree(folder)
    assert answer() == ""


@pytest.mark.parametrize(
    "old", ["/old/skillyard-hook", "'C:/A B/Skillyard-Hook.EXE'", "& 'C:/skillyard-hook.CMD'"]
)
def test_old_and_repeated_registrations_are_reported_and_repaired(world, old):
    group = {"hooks": [{"type": "command", "command": f"{old} --agent claude-code"}]}
    write(world.home / ".claude/settings.json", {"hooks": {"UserPromptSubmit": [group, THEIRS, group]}})
    assert "in an old form" in run(world.project, "doctor").out
    connect(world, "claude-code")
    assert [one["command"] for one in registered(world)] == [
        programs.installed().native_command("claude-code"),
        "notify",
    ]
    assert "Skillyard's hook" not in run(world.project, "doctor").out


def test_on_windows_claude_code_is_told_which_shell_to_use(world, monkeypatch):
    connect(world, "claude-code")
    monkeypatch.setattr(hooking, "on_windows", lambda: True)
    connect(world, "claude-code")
    [handler] = registered(world)
    assert (handler["shell"], handler["command"].startswith("try { & '")) == ("powershell", True)


@pytest.mark.parametrize("script", ["#!/gone/python\n", f"#!{sys.executable}\nimport gone\n"])
def test_a_program_that_cannot_start_is_reported(world, monkeypatch, script):
    move_programs(world, monkeypatch, "bin")
    connect(world, *AGENTS)
    programs.installed().hook.write_text(script, encoding="utf-8")
    assert "its program cannot start" in idle_hooks(world)


def test_a_connection_that_a_move_left_behind_is_reported_and_brought_along(world):
    connect(world, "claude-code")
    moved = world.project.rename(world.top / "moved")
    assert "its connection stayed behind" in run(moved, "doctor").out
    assert "claude-code" in run(moved, "connect", "--format=json").json["agents"]
    assert list(connected.load()) == [str(moved)]
    assert "stayed behind" not in run(moved, "doctor").out


def test_an_old_command_in_a_file_of_its_own_is_reported_and_repaired(world, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Programs, "command", lambda self, agent_id, **_: f"{self.hook} --agent {agent_id}")
        connect(world, "copilot")
    assert "in an old form" in run(world.project, "doctor").out
    connect(world, "copilot")
    assert "Skillyard's hook" not in run(world.project, "doctor").out
