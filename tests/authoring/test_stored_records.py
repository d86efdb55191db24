"""Records as `pack` once wrote them, each with its plugin. The fixtures are never renewed."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from skillyard.authoring.packing.output import read_record
from support.cli import run
from support.world import write

FIXTURES = Path(__file__).with_name("fixtures")

pytestmark = pytest.mark.parametrize(
    ("fixture", "record"), [("pack-2", "kit/.skillyard-pack.json"), ("release-2", ".skillyard-release.json")]
)


def test_every_stored_field_is_read(fixture, record):
    file = FIXTURES / fixture / record
    assert json.loads(msgspec.json.encode(read_record(file))) == json.loads(file.read_bytes())


def test_the_next_release_builds_on_it(world, fixture, record):
    shutil.copytree(FIXTURES / fixture, world.project, dirs_exist_ok=True)
    out = (world.project / record).parent

    def pack(*options):
        folder = "." if out == world.project else "skills"
        return run(world.project, "pack", folder, "--as=plugin", f"--out={out}", *options)

    assert pack("--dry-run").status == 0
    assert "would fall from 2.0.0" in pack("--version=1.0.0").err
    write(world.project / "servers.json", {"mcpServers": {"wiki": {"command": "wiki"}}})
    assert "changed since version 2.0.0" in pack().err

    assert pack("--version=2.0.1").status == 0
    manifest = json.loads((out / ".claude-plugin/plugin.json").read_bytes())
    assert (manifest["name"], manifest["version"], manifest["license"]) == ("tools", "2.0.1", "MIT")
    assert list(json.loads((out / ".mcp.json").read_bytes())["mcpServers"]) == ["wiki"]
