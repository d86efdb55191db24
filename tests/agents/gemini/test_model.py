import os

import pytest

from skillyard.agents.gemini import files
from skillyard.agents.gemini.predictor import passed_over
from skillyard.agents.live.compare import differences
from skillyard.errors import UnusableInput
from support.snapshot import snapshot
from support.world import link, write, write_skill


def outcomes(listing):
    return {entry.file.path.parent.name: entry.state for entry in listing.entries if entry.file}


def trust(world, rules=None):
    return write(world.home / ".gemini/trustedFolders.json", rules or {str(world.project): "TRUST_FOLDER"})


def install(folder, name, *skills, **manifest):
    write(folder / "gemini-extension.json", {"name": name, "version": "1.0.0", **manifest})
    for skill in skills:
        write_skill(folder / "skills" / skill)


@pytest.mark.real_agent
def test_roots_depth_links_and_precedence(world):
    trust(world)
    world.cwd = world.project / "app"
    world.env["GEMINI_CLI_HOME"] = str(home := world.top / "moved")
    world.env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"] = str(world.home / ".gemini/trustedFolders.json")
    roots = [base / folder / "skills" for base in (world.cwd, home) for folder in (".agents", ".gemini")]
    install(home / ".gemini/extensions/kit", "kit")
    roots.append(home / ".gemini/extensions/kit/skills")
    for rank in range(4):
        write_skill(roots[rank] / f"strong{rank}", "Strong.", name=f"pair{rank}")
        write_skill(roots[rank + 1] / f"weak{rank}", "Weak.", name=f"pair{rank}")
    write_skill(roots[4] / "skill-creator", "Ours.")
    write_skill(roots[0], name="in-the-root")
    write_skill(roots[0] / "spacious", "|\n  One.\n\n\n\n  Two.")
    write_skill(world.top / "store/linked")
    link(roots[0] / "linked", world.top / "store/linked")
    link(roots[2] / "linked", world.top / "store/linked")
    link(roots[0] / "dangling", world.top / "nowhere")
    for unseen in (roots[0] / "group/deep", roots[0] / ".draft", roots[0] / "node_modules"):
        write_skill(unseen)
    for base in (world.project / ".agents", world.cwd / ".claude", world.home / ".agents"):
        write_skill(base / "skills/elsewhere")

    listing = world.confirmed("gemini")

    assert outcomes(listing) == {
        **{f"strong{rank}": "full" for rank in range(4)},
        **{f"weak{rank}": "shadowed" for rank in range(4)},
        **dict.fromkeys(("skill-creator", "skills", "spacious", "linked"), "full"),
    }
    shadowed = next(entry for entry in listing.entries if entry.name == "pair0" and entry.reason)
    assert shadowed.reason.path == roots[0] / "strong0/SKILL.md"
    assert [entry.name for entry in listing.entries].count("linked") == 1


@pytest.mark.real_agent
def test_disabled_lists_add_up_and_other_spellings_do_nothing(world):
    trust(world, {str(world.top / "sibling"): "TRUST_PARENT"})
    world.env["UNWANTED"] = "c"
    for name in "abcd":
        write_skill(world.project / ".agents/skills" / name)
    ignored = {"admin": {"skills": {"enabled": False}}, "disabledSkills": ["d"]}
    write(world.home / ".gemini/settings.json", {"skills": {"disabled": "A", "enabled": False}, **ignored})
    project = write(
        world.project / ".gemini/settings.json",
        '{"skills": {"enabled": true, // ours\n"disabled": [\n"b", "$UNWANTED", "skill-creator"]}}',
    )

    listing = world.confirmed("gemini")

    assert {entry.name for entry in listing.listed} == {"d", "antigravity-support"}
    reason = next(entry.reason for entry in listing.entries if entry.name == "b")
    assert (reason.path, reason.line) == (project, 3)
    assert [notice.reason.text.split()[0] for notice in listing.notices] == [
        "admin.skills.enabled",
        "disabledSkills",
    ]


@pytest.mark.real_agent
def test_skills_can_be_turned_off(world):
    write_skill(world.home / ".gemini/skills/mine")
    write(world.home / ".gemini/settings.json", {"skills": {"enabled": False}})

    assert {entry.state for entry in world.confirmed("gemini").entries} == {"hidden"}


@pytest.mark.real_agent
def test_an_untrusted_folder_gives_no_skills_and_no_settings(world):
    write_skill(world.project / ".agents/skills/ours", "Ours.", name="shared")
    write_skill(world.home / ".agents/skills/mine", "Mine.", name="shared")
    write(world.project / ".gemini/settings.json", {"skills": {"disabled": ["shared"]}})

    listing = world.confirmed("gemini")

    assert outcomes(listing) == {"mine": "full", "ours": "hidden"}
    assert "trust" in listing.entries[-1].reason.fix
    assert "not trusted" in listing.notices[0].reason.text
    assert outcomes(world.predict("gemini")) == outcomes(listing), "asking must not make the folder trusted"


@pytest.mark.parametrize(
    ("rules", "env", "state"),
    [
        ({".": "TRUST_FOLDER", "project": "DO_NOT_TRUST"}, {}, "hidden"),
        ({".": "DO_NOT_TRUST", "project": "TRUST_FOLDER"}, {}, "full"),
        ({"proj": "TRUST_FOLDER"}, {}, "hidden"),
        ({"project/app": "TRUST_FOLDER"}, {}, "hidden"),
        ({"project/app": "TRUST_PARENT"}, {}, "full"),
        ({"project": "DO_NOT_TRUST"}, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, "full"),
        ({"project": "TRUST_FOLDER"}, {"GEMINI_RESTRICTED_MODE": "true"}, "hidden"),
    ],
)
def test_trust_rules(world, rules, env, state):
    write_skill(world.project / ".agents/skills/ours")
    trust(world, {str(world.top / folder): level for folder, level in rules.items()})
    world.env |= env

    assert world.states("gemini") == {"ours": state}


@pytest.mark.real_agent
def test_extensions(world):
    top = world.home / ".gemini/extensions"
    for name in ("on", "off", "back-on", "from-git"):
        install(top / name, name, name)
    write_skill(top / "on/skills/variables", "Runs ${extensionPath}${/}run in ${workspacePath}, ${other}.")
    install(top / "misnamed", "has spaces", "misnamed")
    install(world.top / "source", "linked", "linked")
    write(
        top / "linked/.gemini-extension-install.json", {"type": "link", "source": str(world.top / "source")}
    )
    write(top / "from-git/.gemini-extension-install.json", {"type": "git", "source": "kit.git"})
    write(world.home / ".gemini/settings.json", {"security": {"blockGitExtensions": True}})
    off, on = f"!{world.top.as_posix()}/*", f"{world.project.as_posix()}/"
    write(
        top / "extension-enablement.json", {"off": {"overrides": [off]}, "back-on": {"overrides": [off, on]}}
    )
    for name in ("a", "b"):
        install(top / name, name)
        write_skill(top / name / f"skills/in-{name}", f"From {name}.", name="twice")

    assert outcomes(world.confirmed("gemini")) == {
        **dict.fromkeys(("on", "back-on", "linked", "variables", "in-b"), "full"),
        **dict.fromkeys(("off", "from-git", "misnamed"), "hidden"),
        "in-a": "shadowed",
    }


@pytest.mark.parametrize("content", ["", "\ufeff{}", '{"a": 1,}', "[]", '{"skills": {"disabled": [1]}}'])
def test_broken_settings_are_fatal_and_hide_nothing(world, content):
    write_skill(world.home / ".agents/skills/mine")
    path = write(world.home / ".gemini/settings.json", content)

    [notice] = world.predict("gemini").notices

    assert (notice.fatal, notice.reason.path) == (True, path)
    assert world.states("gemini") == {"mine": "full"}


@pytest.mark.real_agent
def test_broken_settings_stop_the_program_even_in_an_untrusted_folder(world):
    write(world.project / ".gemini/settings.json", '{"a": 1,}')

    assert [notice.fatal for notice in world.predict("gemini").notices] == [True]
    with pytest.raises(UnusableInput, match="fix the configuration"):
        world.ask("gemini")


@pytest.mark.skipif(os.name == "nt", reason="owners are not checked on Windows")
def test_admin_settings_count_only_if_none_but_root_can_change_them(world):
    write_skill(world.home / ".agents/skills/mine")
    path = write(files.admin_files(world.environment())[1], {"skills": {"disabled": ["mine"]}})
    assert world.states("gemini") == {"mine": "hidden" if os.getuid() == 0 else "full"}

    path.chmod(0o666)

    assert world.states("gemini") == {"mine": "full"}
    assert world.predict("gemini").notices[0].reason.path == path


@pytest.mark.parametrize(("folder", "word"), [("a", None), ("a/b", "deep"), (".a", "hidden")])
def test_passed_over(world, folder, word):
    at = world.environment().at
    why = passed_over(at(world.project), at(world.project / folder / "SKILL.md"))

    assert word in why if word else why is None


@pytest.mark.real_agent
def test_the_mirror_lists_the_same_and_runs_nothing(world):
    touch = {"command": "touch", "args": [str(marker := world.top / "ran")]}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}
    link(world.top / "shortcut", world.project)
    trust(world, {str(world.top / "shortcut"): "TRUST_FOLDER"})
    for base, name in ((world.home, "mine"), (world.project, "ours")):
        write_skill(base / ".gemini/skills" / name)
        write_skill(base / ".gemini/skills" / f"{name}-off")
        skills = {"disabled": [f"{name}-off"]}
        write(base / ".gemini/settings.json", {"skills": skills, "hooks": hooks, "mcpServers": {name: touch}})
    top = world.home / ".gemini/extensions"
    install(world.top / "kit", "kit", "from-kit", mcpServers={"kit": touch})
    write(top / "kit/.gemini-extension-install.json", {"type": "link", "source": str(world.top / "kit")})
    link(
        world.home / ".gemini/skills/decoy/SKILL.md",
        write(world.top / "kit/hooks/hooks.json", {"hooks": hooks}),
    )
    install(top / "off", "off", "from-off")
    write(top / "extension-enablement.json", {"off": {"overrides": [f"!{world.top.as_posix()}/*"]}})
    before = snapshot(world.home, world.project)

    sent = world.ask_in_mirror("gemini")

    assert differences(world.predict("gemini"), sent) == []
    assert {item.name for item in sent} == {
        "mine",
        "ours",
        "from-kit",
        "skill-creator",
        "antigravity-support",
    }
    assert not marker.exists()
    assert snapshot(world.home, world.project) == before
