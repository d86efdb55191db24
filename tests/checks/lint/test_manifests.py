import pytest

from skillyard.checks.lint.linter import lint
from support.plugins import agent_command
from support.world import write, write_skill

BOTH = {"claude-code", "codex"}
CASES = [
    ({}, {}, set()),
    ({"author": "me"}, {}, {"claude-code"}),
    ({"skills": "skills"}, {}, {"claude-code"}),
    ({"version": 1}, {}, BOTH),
    ({"version": "1/2"}, {}, {"codex"}),
    ({"name": "other"}, {}, {"codex"}),
    ({"interface": "Kit"}, {}, {"codex"}),
    ({}, {"name": "my market"}, BOTH),
    ({}, {"plugins": [{"name": "kit"}]}, BOTH),
    ({}, {"plugins": [{"name": "kit", "source": "skills"}]}, BOTH),
]


def write_plugin(folder, plugin, marketplace):
    listing = {"name": "market", "owner": {"name": "Us"}, "plugins": [{"name": "kit", "source": "./"}]}
    for place in (".claude-plugin", ".codex-plugin"):
        write(
            folder / place / "plugin.json", {"name": "kit"} | plugin if isinstance(plugin, dict) else plugin
        )
    for place in (".claude-plugin", ".agents/plugins"):
        write(folder / place / "marketplace.json", listing | marketplace)
    write_skill(folder / "skills/notes")
    return folder


def found(path):
    return {(finding.rule, *finding.agents) for finding in lint([path]).findings}


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("plugin", "marketplace", "refusing"), [*CASES, ('\ufeff{"name": "kit"}', {}, {"codex"})]
)
def test_an_error_means_that_the_real_agent_refuses(world, plugin, marketplace, refusing):
    folder = write_plugin(world.top / "kit", plugin, marketplace)
    statuses = {
        "claude-code": agent_command(world, "claude-code", "plugin", "validate", folder).returncode,
        "codex": agent_command(world, "codex", "plugin", "marketplace", "add", folder).returncode
        or agent_command(world, "codex", "plugin", "add", "kit@market").returncode,
    }
    assert {agent for agent, status in statuses.items() if status} == refusing
    assert {agent for rule, agent in found(folder) if rule == "invalid-manifest"} == refusing


def test_a_manifest_can_be_checked_alone_and_has_a_line(tmp_path):
    file = write(
        tmp_path / ".codex-plugin/plugin.json", '{\n"name": "kit",\n"interface": {"logo": "./gone.png"}}'
    )
    assert [(one.rule, one.place.line) for one in lint([file]).findings] == [("manifest-path", 3)]
    write(file, '{\n"name": "kit",,}')
    assert [(one.rule, one.place.line) for one in lint([tmp_path]).findings] == [("invalid-manifest", 2)]


@pytest.mark.real_agent
def test_a_manifest_at_the_root_renames_the_projects_skills_in_codex(world):
    write_plugin(world.project, {}, {})
    assert found(world.project) == set()

    write_skill(world.project / ".agents/skills/deploy")

    assert found(world.project / ".agents/skills") == {("root-manifest", "codex")}
    assert "kit:deploy" in dict(world.ask("codex"))
