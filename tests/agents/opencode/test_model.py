import json
import shutil

import pytest

from skillyard.agents.live.compare import differences
from skillyard.agents.opencode import places
from skillyard.agents.opencode.predictor import passed_over
from skillyard.errors import Refusal, UnusableInput
from support.snapshot import snapshot
from support.world import link, skill_text, write, write_skill


def listed(listing):
    return {entry.name for entry in listing.listed if entry.file}


def rules(**actions):
    return {"permission": {"skill": actions}}


@pytest.mark.real_agent
def test_roots_depth_links_and_duplicates(world):
    world.cwd = world.project / "app"
    world.env |= {"XDG_CONFIG_HOME": str(world.top / "xdg"), "OPENCODE_CONFIG_DIR": str(world.top / "extra")}
    folders = (".agents/skills", ".claude/skills", ".opencode/skill", ".opencode/skills")
    roots = [base / folder for base in (world.cwd, world.project, world.home) for folder in folders]
    roots += [
        world.top / "xdg/opencode/skill",
        world.top / "extra/skills",
        world.cwd / "lib",
        world.home / "lib",
    ]
    write(world.project / "opencode.json", {"skills": {"paths": ["lib", "~/lib"]}})
    for index, root in enumerate(roots):
        write_skill(root / f"in-{index}")
    for odd in ("a/b/c/deep", "in-0/inner", ".draft/dotted", "node_modules/vendored", "customize-opencode"):
        write_skill(roots[0] / odd)
    for root in (world.top / ".agents/skills", world.home / ".config/opencode/skills", roots[3] / ".draft"):
        write_skill(root / "unseen")
    link(roots[1] / "in-0", roots[0] / "in-0")
    link(roots[0] / "a/loop", roots[0] / "a")
    for index in (0, 8):
        write_skill(roots[index] / "copied", "Job: the same.")
        write_skill(roots[index] / "contested", f"Version {index}.")

    listing = world.confirmed("opencode")

    others = {"deep", "inner", "dotted", "vendored", "customize-opencode", "copied", "contested"}
    assert listed(listing) == {f"in-{index}" for index in range(len(roots))} | others
    assert [(e.name, e.state, e.unpredictable) for e in listing.entries if e.reason] == [
        ("contested", "full", True),
        ("contested", "shadowed", True),
        ("copied", "shadowed", False),
        ("customize-opencode", "shadowed", False),
    ]


@pytest.mark.real_agent
def test_each_config_file_overrides_the_one_before(world):
    world.cwd = world.project / "app"
    world.env |= {
        "OPENCODE_CONFIG": str(world.top / "own.json"),
        "OPENCODE_CONFIG_DIR": str(world.top / "extra"),
    }
    files = [
        *(
            world.home / ".config/opencode" / name
            for name in ("config.json", "opencode.json", "opencode.jsonc")
        ),
        world.top / "own.json",
        *(world.project / name for name in ("opencode.json", "opencode.jsonc", "app/opencode.json")),
        *(world.cwd / ".opencode" / name for name in ("opencode.json", "opencode.jsonc")),
        *(base / "opencode.json" for base in (world.project / ".opencode", world.home / ".opencode")),
        world.top / "extra/opencode.json",
    ]
    # Each place denies two skills, and allows one of those that the place before it denied.
    layers = [
        rules(**{f"off{n}": "deny", f"on{n}": "deny", f"on{n - 1}": "allow"}) for n in range(len(files) + 1)
    ]
    for file, layer in zip(files, layers, strict=False):
        write(file, "\ufeff// rules\n" + json.dumps(layer)[:-1] + ",}")
    world.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(layers[-1])
    world.env["OPENCODE_PERMISSION"] = json.dumps({"skill": {f"on{len(files)}": "ask"}})
    for n in range(len(layers)):
        write_skill(world.project / f".agents/skills/on{n}")
        write_skill(world.project / f".agents/skills/off{n}")

    listing = world.confirmed("opencode")

    assert listed(listing) == {f"on{n}" for n in range(len(layers))}
    reasons = {entry.name: entry.reason for entry in listing.entries}
    assert [(reasons[f"off{n}"].path, reasons[f"off{n}"].line) for n in range(len(files))] == [
        (f, 2) for f in files
    ]
    assert "OPENCODE_CONFIG_CONTENT" in reasons[f"off{len(files)}"].text


@pytest.mark.real_agent
def test_rules_switches_and_settings_that_do_nothing(world):
    world.env |= {"OPENCODE_DISABLE_CLAUDE_CODE": "yes", "UNWANTED": "by-variable"}
    for name in (
        "doc-a",
        "doc-b",
        "doc-c",
        "Doc-d",
        "x1",
        "x12",
        "by-variable",
        "by-agent",
        "late",
        "still-on",
    ):
        write_skill(world.project / ".agents/skills" / name)
    for folder in (".claude/skills/claudes", "old/replaced", "new/configured"):
        write_skill(world.project / folder)
    write(
        world.home / ".config/opencode/opencode.json", {**rules(late="allow"), "skills": {"paths": ["old"]}}
    )
    patterns = {"doc-*": "deny", "doc-b": "allow", "x?": "deny", "{env:UNWANTED}": "deny", "lat*": "deny"}
    settings = {
        "tools": {"skill": False},
        "permission": {"skill": patterns | {"late": "allow"}, "skills": "deny"},
        "skills": {"paths": ["new", "missing"], "disabled": ["still-on"]},
        "default_agent": "writer",
        "agent": {"writer": rules(**{"doc-c": "allow"}), "build": {"permission": "deny"}},
    }
    write(world.project / "opencode.json", settings)
    write(
        world.project / ".opencode/agents/writer.md", "---\npermission:\n  skill:\n    by-agent: deny\n---\n"
    )

    listing = world.confirmed("opencode")

    assert listed(listing) == {"doc-b", "doc-c", "Doc-d", "x12", "still-on", "configured"}
    assert world.states("opencode")["claudes"] == "hidden"
    assert [notice.reason.text.split()[:3] for notice in listing.notices] == [
        ["skills.disabled", "has", "no"],
        ["permission.skills", "has", "no"],
        ["missing", "in", "skills.paths"],
        ["this", "skills.paths", "is"],
    ]


@pytest.mark.real_agent
def test_variables_turn_off_shared_and_project_folders(world):
    world.env |= {"OPENCODE_DISABLE_EXTERNAL_SKILLS": "1", "OPENCODE_DISABLE_PROJECT_CONFIG": "true"}
    for base, owner in ((world.project, "ours"), (world.home, "mine")):
        for folder in (".agents", ".claude", ".opencode"):
            write_skill(base / folder / "skills" / f"{owner}{folder}")
    write(world.project / "opencode.json", {"permission": "deny"})

    assert listed(world.confirmed("opencode")) == {"mine.opencode"}


@pytest.mark.real_agent
def test_files_on_which_its_yaml_reader_differs_from_others(world):
    texts = {
        "marked": "\ufeff" + skill_text("marked", "Job: sends"),
        "cut": skill_text("cut", '"Notes" for a release. Triggers: tags'),
        "blank": skill_text("blank", '"Drafts \n  notes"'),
        "escaped": skill_text("escaped", json.dumps("🚀")),
        "tabbed": skill_text("tabbed", extra="tags:\n\t- a\n\t- b\n"),
    }
    for name, text in texts.items():
        write(world.project / ".agents/skills" / name / "SKILL.md", text)

    shown = {entry.name: entry.shown for entry in world.confirmed("opencode").listed if entry.file}

    assert shown == {"cut": "Notes", "blank": "Drafts  notes", "escaped": "🚀"}


@pytest.mark.parametrize(
    "settings", [{"permission": "deny"}, {"tools": {"skill": False}}, rules(**{"*": "deny"})]
)
def test_the_skill_tool_can_be_denied_outright(world, settings):
    write_skill(world.project / ".agents/skills/ours")
    path = write(world.project / "opencode.json", settings)

    assert {(entry.state, entry.reason.path) for entry in world.predict("opencode").entries} == {
        ("hidden", path)
    }


@pytest.mark.parametrize(
    "content",
    [
        '{"a":',
        "// {}\n",
        {"skills": {"paths": "lib"}},
        rules(a="never"),
        {"permissions": []},
        {"agent": {"a": 1}},
    ],
)
def test_broken_config_is_fatal_and_hides_nothing(world, content):
    write_skill(world.project / ".agents/skills/ours")
    path = write(world.project / "opencode.json", content)

    [notice] = world.predict("opencode").notices

    assert (notice.fatal, notice.reason.path) == (True, path)
    assert world.states("opencode") == {"ours": "full"}


@pytest.mark.real_agent
def test_an_unknown_action_stops_the_program(world):
    write(world.project / "opencode.json", rules(a="never"))

    with pytest.raises(UnusableInput, match="Configuration is invalid"):
        world.ask("opencode")


@pytest.mark.parametrize(
    ("root", "folder", "seen"),
    [(".agents/skills", ".a", True), (".opencode/skills", ".a", False), ("x", "a/b", True)],
)
def test_passed_over(world, root, folder, seen):
    at = world.environment().at

    assert (
        passed_over(at(world.project / root), at(world.project / root / folder / "SKILL.md")) is None
    ) == seen


@pytest.mark.real_agent
def test_the_mirror_lists_the_same_and_runs_and_fetches_nothing(world):
    shutil.rmtree(world.project / ".git")  # so that OpenCode climbs as far as it can
    marker = world.top / "ran"
    code = f"require('fs').writeFileSync({json.dumps(str(marker))}, '')"
    mcp = {"mcp": {"planted": {"type": "local", "command": ["touch", str(marker)]}}}
    for name in ("on", "off-home", "off-project", "off-inline", "off-admin", "off-agent"):
        write_skill(world.project / ".agents/skills" / name)
    write_skill(world.home / "lib/configured")
    write(world.project / ".agents/skills/code/SKILL.md", f"---js\n{{name: {code}}}\n---\n")
    link(world.project / ".agents/skills/decoy/SKILL.md", write(world.project / "opencode.jsonc", mcp))
    for folder in (world.project / ".opencode", world.home / ".config/opencode"):
        write(folder / "plugins/planted.js", code)
    skills = {"skills": {"paths": ["~/lib"], "urls": ["planted-url"]}}
    write(world.home / ".config/opencode/opencode.json", mcp | skills | rules(**{"off-home": "deny"}))
    write(world.project / "opencode.json", mcp | rules(**{"off-project": "deny"}))
    write(world.top / "opencode.json", mcp)
    write(places.admin_folder(world.environment()) / "opencode.json", mcp | rules(**{"off-admin": "deny"}))
    write(world.project / ".opencode/agent/build.md", "---\npermission: {skill: {off-agent: deny}}\n---\n")
    world.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(mcp | rules(**{"off-inline": "deny"}))
    listing, before = world.predict("opencode"), snapshot(world.home, world.project)

    sent = world.ask_in_mirror("opencode")

    assert differences(listing, sent) == []
    assert listed(listing) == {"on", "configured"}
    assert "not predicted" in listing.notices[0].reason.text
    assert [path for path in world.top.rglob("opencode.json*") if b"planted-url" in path.read_bytes()] == []
    assert not marker.exists()
    assert snapshot(world.home, world.project) == before


@pytest.mark.real_agent
def test_a_managed_profile_keeps_the_program_from_being_started(world):
    write(world.top / "system/Library/Managed Preferences/ada/ai.opencode.managed.plist", "")

    with pytest.raises(Refusal, match="may name programs to run"):
        world.ask_in_mirror("opencode")
