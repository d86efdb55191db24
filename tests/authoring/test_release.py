import json
import shutil

import pytest

from skillyard.changes.content import snapshot
from support.cli import run
from support.world import write, write_skill

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
MANIFESTS = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json")


@pytest.fixture
def top(world):
    write_skill(world.project / "skills/notes")
    write_skill(world.project / "skills/deploy", "Deploys.")
    write(world.project / "hooks.json", HOOKS)
    write(world.project / "mcp.json", {"mcpServers": {"docs": {"command": "docs"}}})
    return world.project


def pack(top, *options):
    return run(top, "pack", "skills", "--as", "plugin", "--out", "kit", *options)


def read(path):
    return json.loads(path.read_bytes())


def first_release(top):
    packed = pack(
        top, "--name=tools", "--version=2.0.0", "--author=Al", "--hooks=hooks.json", "--mcp=mcp.json"
    )
    assert packed.status == 0, packed.err


def test_packing_again_keeps_the_earlier_options(top):
    first_release(top)
    before = snapshot(top / "kit")
    assert "Kept from the last time" in pack(top).out
    assert snapshot(top / "kit") == before

    write(top / "skills/notes/more.md", "More.")
    assert "changed since version 2.0.0" in pack(top).err
    assert "would fall from 2.0.0" in pack(top, "--version=1.10.0").err
    assert snapshot(top / "kit") == before
    assert pack(top, "--version=2.0.1").status == 0
    assert (read(top / "kit" / MANIFESTS[0])["name"], (top / "kit/hooks/hooks.json").exists()) == (
        "tools",
        True,
    )
    assert pack(top, "--fresh").status == 0
    assert not (top / "kit/hooks/hooks.json").exists()


def test_a_record_without_options_loses_nothing(top):
    first_release(top)
    record = top / "kit/.skillyard-pack.json"
    write(record, {"files": read(record)["files"]})

    assert "hooks/hooks.json would be deleted" in pack(top).err
    assert pack(top, "--hooks=hooks.json", "--mcp=mcp.json").status == 0
    manifest = read(top / "kit" / MANIFESTS[0])
    assert (manifest["name"], manifest["version"], manifest["author"]) == ("tools", "2.0.0", {"name": "Al"})


def test_the_options_can_live_in_the_toml(top):
    settings = '[pack]\nas = "plugin"\nout = "kit"\nversion = "1.0.0"\nlicense = "MIT"\nkeywords = ["a"]\n'
    write(top / "skillyard.toml", settings + 'hooks = "hooks.json"\n')
    assert run(top / "skills", "pack").status == 0
    for manifest in map(read, (top / "kit" / name for name in MANIFESTS[:2])):
        assert (manifest["license"], manifest["keywords"]) == ("MIT", ["a"])

    write(top / "skillyard.toml", settings.replace("1.0.0", "1.1.0"))
    assert run(top, "pack").status == 0
    assert not (top / "kit/hooks/hooks.json").exists()

    write(top.parent / "private.txt", "Mine.")
    write(top / "skillyard.toml", settings + 'include = ["../private.txt"]\n')
    assert "outside the project" in run(top, "pack").err


def test_an_existing_plugin_is_released_where_it_is(top):
    author = {"name": "Al", "email": "al@example.org"}
    own = {"name": "tools", "version": "1.0.0", "description": "Ours.", "author": author, "own": 1}
    write(top / MANIFESTS[0], own)
    entry = {"name": "tools", "source": "./", "version": "1.0.0"}
    marketplace = {"name": "shop", "owner": author, "plugins": [entry]}
    write(top / ".claude-plugin/marketplace.json", marketplace)
    write(top / "commands/go.md", "Go.")
    write(top / ".other-plugin/plugin.json", {"name": "tools", "version": "0.9.0"})
    assert "manifest-mismatch" in run(top, "lint").out
    skills = snapshot(top / "skills")

    def release(*options):
        return run(top, "pack", "--as", "plugin", "--out", ".", *options)

    assert "tools@shop" in release("--version=1.1.0").out
    assert {read(top / name)["version"] for name in MANIFESTS} == {"1.1.0"}
    assert (own | {"version": "1.1.0"}).items() <= read(top / MANIFESTS[0]).items()
    assert read(top / ".claude-plugin/marketplace.json")["plugins"] == [entry | {"version": "1.1.0"}]
    assert (snapshot(top / "skills"), run(top, "lint", "--format=json").json) == (skills, {"findings": []})
    assert "is up to date" in release().out

    write(top / "commands/go.md", "Go on.")
    assert "changed since version 1.1.0" in release().err
    write(top / MANIFESTS[2], read(top / MANIFESTS[2]) | {"version": "1.2.0"})
    assert release().status == 0
    assert {read(top / name)["version"] for name in MANIFESTS} == {"1.2.0"}


def test_packed_output_is_not_counted_as_more_skills(top):
    pack(top)
    shutil.rmtree(top / "skills/deploy")
    write_skill(top / "skills/notes", "Newer.")
    (other := top.parent / "other").mkdir()

    assert "1 skill: nothing found" in run(top, "lint").out
    assert "2 skills" in run(top, "lint", "kit").out
    assert "1 skill in this project" in run(top, "doctor").out
    assert run(top, "pack", ".", "--as=zip", "--out=a.zip", "--format=json").json["skills"] == ["notes"]
    assert run(other, "add", top, "--all").status == 0
    assert snapshot(other / ".agents/skills") == snapshot(top / "skills")


def test_a_site_warns_of_what_the_npm_tool_loses(top):
    write(top / "skills/deploy/go.sh", "true\n").chmod(0o755)
    for number in range(1000):
        write(top / f"skills/notes/{number}.png", b"\0")
    findings = run(top, "pack", "skills", "--as=well-known", "--out=site", "--format=json").json["findings"]
    assert [finding["rule"] for finding in findings] == ["run-bit", "too-many-files"]
