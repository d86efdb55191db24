import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skillyard.agents.packaging import HOOK_EVENTS, HOOK_TYPES, HOOKS_FILE
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import snapshot
from support.claude_code import trusting
from support.cli import run
from support.plugins import agent_command
from support.scripted_model import converse, steps
from support.world import link, skill_text, write, write_skill

FORMS = ["plugin", "zip", "well-known"]
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def skills(world):
    top = world.project / "skills"
    write(top / "notes/SKILL.md", skill_text("notes", "Drafts 发布 notes.").replace("\n", "\r\n"))
    write_skill(top / "deploy", "Deploys.", body="Read [this](references/größe.md).\n")
    write(top / "deploy/references/größe.md", "Small.\n")
    write(top / "deploy/scripts/go.sh", "echo go\n").chmod(0o755)
    write(top / "deploy/assets/dot.png", b"\x89PNG\0\xff")
    return top


@pytest.fixture
def site(world):
    """The address of a plain static server for the output."""
    handler = partial(SimpleHTTPRequestHandler, directory=out(world))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def pack(world, form, *options, folder="skills", out="out"):
    return run(world.project, "pack", folder, "--as", form, "--name", "kit", "--out", out, *options)


def out(world):
    return world.project / "out"


@pytest.mark.parametrize("form", FORMS)
def test_add_reads_it_back_unchanged(world, skills, site, form):
    assert pack(world, form).status == 0
    (other := world.top / "other").mkdir()
    source = {"plugin": out(world), "zip": out(world) / "kit.zip", "well-known": site}[form]

    added = run(other, "add", source, "--all")

    assert added.status == 0, added.err
    assert snapshot(other / ".agents/skills") == snapshot(skills)


@pytest.mark.parametrize("form", FORMS)
def test_the_bytes_depend_on_neither_clock_nor_umask_nor_order_nor_litter(world, skills, form):
    pack(world, form)
    copy, umask = world.project / "copy", os.umask(0o077)
    try:
        for name, file in reversed(snapshot(skills).entries.items()):
            path = write(copy / name, file.data)
            path.chmod(0o700 if file.executable else 0o600)
            os.utime(path, (86400, 86400))
        litter = [
            ".git/config",
            ".DS_Store",
            "scripts/__pycache__/a.pyc",
            "SKILL.md~",
            ".SKILL.md.swp",
            "node_modules/a/b.js",
        ]
        results = [
            "evals/results/1/out.md",
            "run/aggregate-result.json",
            "run/runs.jsonl",
            "../deploy-workspace/skill-snapshot/SKILL.md",
        ]
        for name in litter + results:
            write(copy / "deploy" / name, TOKEN)
        assert pack(world, form, folder="copy", out="again").status == 0
    finally:
        os.umask(umask)

    assert snapshot(world.project / "again") == snapshot(out(world))
    assert "is up to date" in pack(world, form).out


def test_a_zip_holds_no_time(world, skills):
    pack(world, "zip", out="kit.zip")
    with zipfile.ZipFile(world.project / "kit.zip") as archive:
        assert {item.date_time for item in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_the_index_has_right_digests_and_the_rest_of_the_site_stays(world, skills):
    page = write(out(world) / "index.html", "Home")
    pack(world, "well-known")

    site = out(world) / ".well-known/agent-skills"
    entries = json.loads((site / "index.json").read_bytes())["skills"]
    assert [(entry["name"], entry["type"]) for entry in entries] == [
        ("deploy", "archive"),
        ("notes", "skill-md"),
    ]
    for entry in entries:
        assert entry["digest"] == f"sha256:{hashlib.sha256((site / entry['url']).read_bytes()).hexdigest()}"
    assert page.exists()


def test_one_refusal_names_every_obstacle_and_no_secret(world, skills):
    write(skills / "notes/SKILL.md", skill_text("notes", "Use when: tagging"))
    for name in (".env", ".env.local", ".env.example", "keys/id_rsa", "tls.key"):
        write(skills / "deploy" / name, "x")
    write(skills / "deploy/wide.ps1", f"\n$t = '{TOKEN}'".encode("utf-16"))
    write(
        skills / "deploy/references/more.md", "[a](../../shared.md)\n[b](../../notes/SKILL.md) [c](nowhere)"
    )
    write(skills / "shared.md", "Shared.")
    link(skills / "deploy/settings.txt", write(skills / "prod.env", "x"))
    link(skills / "deploy/outside.txt", write(world.top / "private.txt", "x"))
    link(skills / "deploy/gone.txt", skills / "gone")
    write_skill(skills / "more/deploy", "Another.")

    refused = pack(world, "plugin", "--format=json")

    places = sorted(
        reason.split()[0].removeprefix("skills/").rstrip(":") for reason in refused.json["refused"]
    )
    assert places == [
        *("deploy/.env", "deploy/.env.local", "deploy/gone.txt", "deploy/keys/id_rsa", "deploy/outside.txt"),
        *(
            "deploy/references/more.md:1",
            "deploy/tls.key",
            "deploy/wide.ps1:2",
            "more/deploy",
            "notes/SKILL.md:3",
            "prod.env",
        ),
    ]
    assert refused.status == 1
    assert TOKEN[8:] not in refused.out + refused.err
    assert not out(world).exists()


def test_what_git_ignores_is_left_out_and_named(world, skills):
    def git(folder, *words):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)

    def shipped(folder):
        packed = pack(world, "zip", "--format=json", folder=folder).json
        with zipfile.ZipFile(packed["path"]) as archive:
            return {name for name in archive.namelist() if name.endswith(".local")}, packed

    git(world.project, "init")
    git(skills / "notes", "init")
    git(world.project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/notes")
    write(world.project / ".gitignore", "*.local\nmine/\n")
    write(skills / "notes/.gitignore", "own.local\n")
    write_skill(skills / "mine")
    for name in ("deploy/clients.local", "deploy/forced.local", "notes/own.local", "mine/all.local"):
        write(skills / name, "x")
    git(world.project, "add", "--force", "skills/deploy/forced.local")

    names, packed = shipped("skills")

    assert (names, packed["skills"]) == ({"deploy/forced.local"}, ["deploy", "notes"])
    assert packed["ignored"] == [
        str(skills / name) for name in ("deploy/clients.local", "mine", "notes/own.local")
    ]
    assert "git ignores" in pack(world, "zip", folder="skills/mine").err
    write(world.project / ".git/info/exclude", "build/\n")
    shutil.copytree(skills / "mine", world.project / "build/skills/mine")
    assert shipped("build/skills/mine")[0] == {"mine/all.local"}


def test_a_linked_skill_from_elsewhere_is_not_dropped_in_silence(world, skills):
    link(skills / "far", write_skill(world.project / "other/far").parent)
    refused = pack(world, "zip")
    assert (refused.status, "skills/far is a link to a skill outside" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [("secrets.yaml", "db: tulip"), ("credentials.csv", "me,tulip"), ("dump.sh", "mysqldump -ptulip shop")],
)
def test_files_of_secrets_and_passwords_in_commands_stop_it(world, skills, name, text):
    write(next(skills.glob("*/SKILL.md")).with_name(name), text)
    done = pack(world, "zip")
    assert (done.status, name in done.err, "tulip" in done.out + done.err) == (1, True, False)


def test_a_file_can_be_declared_no_secret(world, skills):
    file = write(skills / "deploy/ca.pem", "A public certificate.")
    assert pack(world, "zip").status == 1
    assert pack(world, "zip", "--not-secret", file).status == 0


@pytest.mark.parametrize(("form", "status"), [("plugin", 1), ("zip", 0), ("well-known", 1)])
def test_a_name_beyond_ascii(world, skills, form, status):
    write(world.project / "skillyard.toml", 'agents = ["codex"]')  # for others it is a lint error
    write_skill(skills / "prüfen")
    packed = pack(world, form)
    assert (packed.status, "prüfen" in packed.out + packed.err) == (status, True)


def test_packing_again_replaces_its_own_files_and_keeps_the_rest(world, skills):
    pack(world, "plugin")
    first = snapshot(out(world))
    kept = [write(out(world) / name, "Mine.") for name in ("README.md", ".git/HEAD", "skills/deploy/mine.md")]
    shutil.rmtree(skills / "notes")
    (skills / "deploy/scripts/go.sh").unlink()
    write(skills / "deploy/scripts/go.sh/now-a-folder.txt", "x")

    assert pack(world, "plugin", folder=".").status == 0

    assert [path.name for path in (out(world) / "skills").iterdir()] == ["deploy"]
    assert all(path.exists() for path in kept)
    assert run(world.project, "undo").status == 0
    assert first.entries.items() <= snapshot(out(world)).entries.items()


def test_other_content_gets_another_version(world, skills):
    def version(*options):
        pack(world, "plugin", *options)
        return json.loads((out(world) / ".claude-plugin/plugin.json").read_bytes())["version"]

    first = version()
    write(skills / "notes/more.md", "More.")
    assert version() != first
    assert version("--version", "2.0.0") == "2.0.0"


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("plugin", "skills/deploy/SKILL.md"),
        ("plugin", ".skillyard-pack.json"),
        ("zip", "kit.zip"),
        ("well-known", ".well-known/agent-skills/index.json"),
    ],
)
def test_nothing_of_anothers_is_overwritten(world, skills, form, name, is_packed):
    if is_packed:
        pack(world, form)
    write(out(world) / name, "Mine.")
    before = snapshot(out(world))

    refused = pack(world, form)

    assert (refused.status, name in refused.err) == (1, True)
    assert snapshot(out(world)) == before


def test_a_zip_that_someone_added_to_is_not_overwritten(world, skills):
    pack(world, "zip")
    with zipfile.ZipFile(out(world) / "kit.zip", "a") as archive:
        archive.writestr("mine.txt", "Mine.")
    assert pack(world, "zip").status == 1


def test_nothing_is_written_through_a_link_or_among_the_skills(world, skills):
    before = snapshot(skills)
    link(out(world) / "skills", skills)
    assert [pack(world, "plugin", out=place).status for place in ("out", "skills", "skills/deploy/out")] == [
        1,
        2,
        2,
    ]
    assert pack(world, "zip", "--dry-run", out="dry").status == 0
    assert (snapshot(skills), snapshot(world.project / "dry")) == (before, None)


def hook(command, event="UserPromptSubmit", kind="command"):
    return {"hooks": {event: [{"hooks": [{"type": kind, "command": command}]}]}}


@pytest.mark.parametrize(
    ("option", "content", "status", "cause"),
    [
        ("--mcp", "{", 2, "not valid JSON"),
        ("--mcp", {"mcpServers": {"a": {"command": 1}}}, 2, "a: Expected `str | null`"),
        (
            "--mcp",
            {"mcpServers": {"a": {"command": "node", "args": ["./a.js"]}}},
            1,
            "a.js would be left behind",
        ),
        ("--mcp", {"mcpServers": {"a": {"command": "a", "env": {"KEY": TOKEN}}}}, 1, "a GitHub token"),
        (
            "--mcp",
            {"mcpServers": {"a": {"command": "a", "args": ["${KEY}"]}}},
            1,
            "Codex would not fill in ${KEY}",
        ),
        ("--hooks", hook('sh "$PLUGIN_ROOT/my hooks/a.sh"'), 1, "my hooks/a.sh would be left behind"),
        ("--hooks", hook("true", event="preToolUs"), 1, "write `PreToolUse`"),
        ("--hooks", hook("true", kind="comand"), 1, "write `command`"),
        ("--hooks", hook("true", event="Lunchtime"), 0, "`Lunchtime` is no known hook event"),
        ("--hooks", hook(""), 2, "has no `command`"),
        ("--apps", {"figma": {"id": "a"}}, 2, '{"apps": {...}}'),
    ],
)
def test_unusable_extras(world, skills, option, content, status, cause):
    refused = pack(world, "plugin", option, write(world.project / "extra.json", content))
    assert (refused.status, cause in refused.out + refused.err) == (status, True), refused.err


def test_hooks_in_an_included_folder_are_checked_and_not_replaced(world, skills):
    write(world.project / "hooks/hooks.json", hook("${CLAUDE_PLUGIN_ROOT}/gone.sh"))
    other = write(world.project / "other.json", hook("true"))
    assert "gone.sh would be left behind" in pack(world, "plugin", "--include", "hooks").err
    assert "two different files" in pack(world, "plugin", "--include", "hooks", "--hooks", other).err


@pytest.fixture
def full_plugin(world, skills, site):
    """Its hook and its server each leave a file that says what they were given."""
    note = f"import os, sys\nos.chdir({str(world.top)!r})\n"
    note += "open(sys.argv[1], 'w').write(os.environ.get('KIT_KEY', ''))"
    write(world.project / "tools/note.py", f"#!{sys.executable}\n{note}").chmod(0o755)
    headers = {"Authorization": "Bearer ${KIT_KEY}", "X-Team": "${KIT_KEY}", "X-Kind": "kit"}
    servers = {
        "local": {"command": "./tools/note.py", "args": ["server"], "env": {"KIT_KEY": "${KIT_KEY}"}},
        "remote": {"url": f"{site}/mcp", "headers": headers},
    }
    extras = {
        "--mcp": write(world.project / "mcp.json", {"mcpServers": servers}),
        "--hooks": write(world.project / "hooks.json", hook('"${PLUGIN_ROOT}/tools/note.py" hook')),
        "--apps": write(world.project / "apps.json", {"apps": {"tracker": {"id": "connector_1"}}}),
        "--logo": write(world.project / "logo.svg", "<svg/>"),
        "--include": "tools",
        "--brand-color": "#1A73E8",
    }
    packed = pack(world, "plugin", *(word for pair in extras.items() for word in pair))
    assert packed.status == 0, packed.err
    world.env["KIT_KEY"] = "from-the-user"
    return out(world)


def install(world, agent_id, folder):
    for words in AGENTS[agent_id].packaging.install_commands("kit", str(folder), "kit"):
        done = agent_command(world, agent_id, *words[1:])
        assert done.returncode == 0, done.stdout + done.stderr


def test_a_plugin_passes_lint(full_plugin):
    assert run(full_plugin, "lint", "--format=json").json == {"findings": []}


@pytest.mark.real_agent
def test_claude_code_validates_installs_and_runs_a_plugin(world, full_plugin):
    every_hook = {event: hook("true", event)["hooks"][event] for event in HOOK_EVENTS}
    fields = {"command": "true", "prompt": "Fine?", "url": "http://127.0.0.1/", "server": "a", "tool": "b"}
    every_hook["Stop"] = [{"hooks": [{"type": kind, **fields} for kind in HOOK_TYPES]}]
    copy = shutil.copytree(full_plugin, world.top / "copy")
    write(copy / HOOKS_FILE, {"hooks": every_hook})
    for path in full_plugin, copy / ".claude-plugin/plugin.json":
        validated = agent_command(world, "claude-code", "plugin", "validate", "--strict", path)
        assert validated.returncode == 0, validated.stdout
    install(world, "claude-code", full_plugin)

    assert {("kit:deploy", "Deploys."), ("kit:notes", "Drafts 发布 notes.")} <= set(world.ask("claude-code"))
    assert (world.top / "hook").exists()
    write(world.home / ".claude.json", trusting(world.project))
    agent_command(world, "claude-code", "mcp", "get", "plugin:kit:local")
    assert (world.top / "server").read_text(encoding="utf-8") == "from-the-user"


@pytest.mark.real_agent
def test_codex_installs_and_runs_a_plugin(world, full_plugin):
    world.lift_limits()
    install(world, "codex", full_plugin)

    requests = converse(world, "codex", steps(), options=["--dangerously-bypass-hook-trust"])

    assert {("kit:deploy", "Deploys."), ("kit:notes", "Drafts 发布 notes.")} <= set(
        AGENTS["codex"].headless.sent(requests[0].text)
    )
    assert (world.top / "hook").exists()
    assert (world.top / "server").read_text(encoding="utf-8") == "from-the-user"
    remote = json.loads(agent_command(world, "codex", "mcp", "get", "remote", "--json").stdout)["transport"]
    assert (remote["bearer_token_env_var"], remote["env_http_headers"], remote["http_headers"]) == (
        "KIT_KEY",
        {"X-Team": "KIT_KEY"},
        {"X-Kind": "kit"},
    )


@pytest.mark.real_agent
def test_gemini_installs_a_plugin_and_starts_its_server(world, full_plugin):
    world.lift_limits()
    [words] = AGENTS["gemini"].packaging.install_commands("kit", str(full_plugin), "kit")
    done = agent_command(world, "gemini", *words[1:], "--consent", "--skip-settings")
    assert done.returncode == 0, done.stdout + done.stderr

    assert {("deploy", "Deploys."), ("notes", "Drafts 发布 notes.")} <= set(world.ask("gemini"))
    agent_command(world, "gemini", "mcp", "list")
    assert (world.top / "server").read_text(encoding="utf-8") == "from-the-user"
