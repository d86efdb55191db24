import json

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run
from support.snapshot import snapshot
from support.world import link, write, write_skill

SETTINGS = {
    "project/.claude/settings.local.json": '{\r\n\t"skillOverrides": {"one": "on"}\r\n}',
    "project/.gemini/settings.json": '// ours\n{"skills": {"disabled": []}, /* why */ "ui": {}}\n',
    "project/opencode.jsonc": '{\n  // ours\n  "permission": {"skill": "ask",},\n}\n',
    "home/.codex/config.toml": '# mine\nmodel = "gpt-5.5" # quick\n\n'
    '[[skills.config]]\nname = "x"\nenabled = false\n\n# last\n[tui]\n',
    "home/.copilot/settings.json": '\ufeff{"disabled_skills": ["x"] /* mine */}',
    "project/.agents/skills/one/agents/openai.yaml": "policy:\r\n   allow_implicit_invocation: true # ok\r\n",
    "project/.agents/skills/two/agents/openai.yaml": "# ours\ninterface:\n  display_name: Two",
}


@pytest.fixture
def world(world):
    for name in ("one", "two", "three", "four"):
        link(
            world.project / ".claude/skills" / name,
            write_skill(world.project / ".agents/skills" / name).parent,
        )
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    return world


def write_settings(world):
    for name, text in SETTINGS.items():
        top, _, rest = name.partition("/")
        write(getattr(world, top) / rest, text)


def files(world):
    return [
        snapshot(world.project),
        *(snapshot(world.home / name) for name in (".codex", ".copilot", ".gemini")),
    ]


def states(world, name):
    return {agent_id: world.states(agent_id)[name] for agent_id in AGENTS}


def outcomes(world, *arguments):
    return run(world.cwd, *arguments, "--format=json").json["agents"]


def test_it_says_which_agents_have_no_such_switch(world):
    def able(how):
        return [
            name for name, one in outcomes(world, "disable", "one", "--dry-run", how).items() if one["edits"]
        ]

    assert able("--name-only") == ["claude-code"]
    assert able("--manual-only") == ["claude-code", "codex", "copilot"]
    assert "it has no manual-only switch" in run(world.project, "disable", "one", "--manual-only").out


def test_nothing_beyond_the_project_changes_without_global(world):
    before = files(world)[1:]
    found = outcomes(world, "disable", "one")
    assert [name for name, one in found.items() if "--global" in (one["obstacle"] or "")] == [
        "codex",
        "copilot",
    ]
    assert {name: one["after"] for name, one in found.items()} == states(world, "one")
    assert files(world)[1:] == before


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ([], 1),
        (["--global"], 0),
        (["--agent=claude-code"], 0),
        (["--name-only"], 0),
        (["--name-only", "--agent=claude-code", "--agent=codex"], 1),
    ],
)
def test_the_status_says_whether_an_agent_was_refused(world, options, status):
    assert run(world.project, "disable", "one", "--dry-run", *options).status == status


@pytest.mark.parametrize("has_settings", [False, True])
@pytest.mark.parametrize("how", [[], ["--manual-only"], ["--name-only"]])
def test_enable_restores_every_byte_also_out_of_order(world, how, has_settings):
    if has_settings:
        write_settings(world)
    before = files(world)
    for name in ("one", "two"):
        assert run(world.project, "disable", name, "-g", *how).status == 0
    assert files(world) != before
    for name in ("one", "two"):
        assert run(world.project, "enable", name, "-g").status == 0
    assert files(world) == before


def test_comments_and_later_edits_stay(world):
    write_settings(world)
    run(world.project, "disable", "one", "-g")
    edited = {world.home / ".codex/config.toml": "#", world.project / "opencode.jsonc": "//"}
    for file, mark in edited.items():
        write(file, f"{mark} later\n{file.read_text()}")
    run(world.project, "enable", "one", "-g")
    assert "hidden" not in states(world, "one").values()
    codex, opencode = (file.read_text() for file in edited)
    assert codex.split() == f"# later\n{SETTINGS['home/.codex/config.toml']}".split()
    assert opencode == f"// later\n{SETTINGS['project/opencode.jsonc']}"


def test_a_rule_that_asks_survives(world):
    file = write(world.project / "opencode.json", {"permission": {"skill": {"one": "ask", "*": "allow"}}})
    assert outcomes(world, "disable", "one")["opencode"]["after"] == "hidden"
    write(file, {**json.loads(file.read_text()), "theme": "dark"})
    run(world.project, "enable", "one")
    assert json.loads(file.read_text())["permission"] == {"skill": {"one": "ask", "*": "allow"}}


def test_dry_run_and_undo(world):
    before = files(world)
    assert "full -> hidden" in run(world.project, "disable", "one", "-g", "--dry-run").out
    assert files(world) == before
    run(world.project, "disable", "one", "-g")
    assert set(states(world, "one").values()) == {"hidden"}
    assert "Nothing to change" in run(world.project, "disable", "one", "-g").out
    run(world.project, "undo")
    assert files(world) == before


def test_each_agent_gets_the_name_that_it_goes_by(world):
    folder = write_skill(world.project / ".agents/skills/folder", name="My Notes").parent
    link(world.project / ".claude/skills/folder", folder)
    found = outcomes(world, "disable", "folder", "-g")
    assert {one["after"] for one in found.values()} == {"hidden"}
    assert json.loads((world.home / ".copilot/settings.json").read_text()) == {"disabledSkills": ["My-Notes"]}


def test_a_personal_skill_is_off_here_or_with_global_everywhere(world):
    link(world.home / ".claude/skills/mine", write_skill(world.home / ".agents/skills/mine").parent)
    elsewhere = world.top / "other"
    elsewhere.mkdir()
    run(world.project, "disable", "mine")
    world.cwd = elsewhere
    assert "hidden" not in states(world, "mine").values()
    run(world.project, "disable", "mine", "-g")
    assert set(states(world, "mine").values()) == {"hidden"}


def test_enable_says_when_the_home_still_hides_it(world):
    write(world.home / ".gemini/settings.json", {"skills": {"disabled": ["ONE"]}})
    write(world.home / ".claude/settings.json", {"skillOverrides": {"one": "off"}})
    write(world.home / ".config/opencode/opencode.json", {"permission": {"skill": {"o*": "deny"}}})
    found = outcomes(world, "enable", "one")
    assert "--global" in found["gemini"]["obstacle"]
    assert found["claude-code"]["after"] == found["opencode"]["after"] == "full"


def test_the_authors_own_switch_stays(world):
    write_skill(world.project / ".agents/skills/one", extra="disable-model-invocation: true\n")
    before = files(world)
    run(world.project, "disable", "one", "-g", "--manual-only")
    found = outcomes(world, "enable", "one", "-g")
    assert files(world) == before
    assert "disable-model-invocation" in found["copilot"]["remark"]


def test_a_switch_that_would_not_work_is_not_written(world):
    write(world.project / ".agents/skills/one/agents/openai.yaml", "policy:\n  products: [nothing]\n")
    write(world.project / "opencode.json", {"agent": {"build": {"permission": {"skill": "allow"}}}})
    before = files(world)
    for agent_id, how in (("codex", ["--manual-only"]), ("opencode", [])):
        assert (
            "no effect"
            in outcomes(world, "disable", "one", f"--agent={agent_id}", *how)[agent_id]["obstacle"]
        )
    assert files(world) == before


def test_a_switch_that_would_hit_another_skill_is_not_written(world):
    write_skill(world.project / ".agents/skills/star", name="t*")
    assert "would also hide" in outcomes(world, "disable", "star")["opencode"]["obstacle"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.local.json", '{"skillOverrides": {"two": "of"}}'),
        (".claude/settings.local.json", "{} // no comments here"),
        (".gemini/settings.json", "{,}"),
        ("opencode.json", "[]"),
    ],
)
def test_broken_settings_are_refused(world, name, text):
    write(world.project / name, text)
    before = files(world)
    outcome = run(world.project, "disable", "one", "-g")
    assert (outcome.status, files(world)) == (2, before)
    assert name in outcome.err
