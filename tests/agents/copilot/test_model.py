import shutil

import pytest

from skillyard.agents.copilot.predictor import passed_over
from support.world import link, write, write_skill

MANUAL = "disable-model-invocation: true\n"
BUILTINS = ["customize-cloud-agent", "github-pr-media"]


def names(listing):
    return [entry.name for entry in listing.listed]


def entry_named(listing, name):
    return next(entry for entry in listing.entries if entry.name == name)


@pytest.mark.real_agent
def test_roots_and_precedence(world):
    world.cwd = world.project / "app"
    world.env["COPILOT_SKILLS_DIRS"] = f"{world.top / 'variable'}, ../relative"
    write(
        world.home / ".copilot/settings.json", {"skillDirectories": [str(world.top / "setting"), "~/tilde"]}
    )
    roots = [
        *(
            f / owner / "skills"
            for owner in (".github", ".agents", ".claude")
            for f in (world.cwd, world.project)
        ),
        world.home / ".copilot/skills",
        world.home / ".agents/skills",
        world.top / "variable",
        world.project / "relative",
        world.top / "setting",
    ]
    for rank, root in enumerate(roots):
        write_skill(root / f"pair-{rank:02}", f"root {rank}")
        write_skill(root / f"pair-{rank + 1:02}", f"root {rank}")
    for unread in (".claude/skills", "tilde"):
        write_skill(world.home / unread / "unread")
    write_skill(world.top / ".agents/skills/above-the-repository")
    for path in ("ship.md", "pair-11.md", "github-pr-media.md", "sub/nested.md", ".hidden.md"):
        write(world.project / ".claude/commands" / path, "Ships it.")
    write(world.home / ".claude/commands/personal.md", "Ships it.")

    listing = world.confirmed("copilot")

    assert [root.folder.path for root in listing.roots[:-1]] == roots
    assert [entry.shown for entry in listing.listed[1:12]] == [f"root {rank}" for rank in range(11)]
    assert names(listing)[12:] == [*BUILTINS, "ship"]
    loser = next(entry for entry in listing.entries if entry.state == "shadowed")
    assert loser.reason.path == roots[0] / "pair-01/SKILL.md"
    assert "`~` is not expanded" in listing.notices[0].reason.fix


@pytest.mark.real_agent
def test_depth_links_and_order(world):
    world.cwd = world.project / "app"
    root = world.project / ".agents/skills"
    for path in ("a/b/c/deep", "node_modules/module", "outer", "outer/inner", ".dot/dotted", "Zulu"):
        write_skill(root / path)
    write_skill(root / "q/twin", "second")
    write_skill(root / "q-r/twin", "first")
    write(world.top / "target/SKILL.md", "---\ndescription: Has no name.\n---\n")
    link(root / "linked", world.top / "target")
    link(root / "relinked/SKILL.md", world.top / "target/SKILL.md")
    link(root / "loop", root)
    write_skill(world.cwd / ".claude/skills/manual", extra=MANUAL)
    write_skill(world.project / ".claude/skills/after-the-hidden-one")
    write_skill(world.home / ".copilot/skills", name="in-the-root")
    write_skill(world.home / ".copilot/skills/sibling")
    write_skill(world.home / ".agents/skills/manual")

    listing = world.confirmed("copilot")

    expected = ["Zulu", "deep", "linked", "module", "outer", "twin", "after-the-hidden-one", "in-the-root"]
    assert names(listing) == expected + BUILTINS
    assert entry_named(listing, "twin").shown == "first"
    assert [entry.state for entry in listing.entries if entry.name == "manual"] == ["hidden", "shadowed"]


@pytest.mark.real_agent
def test_moved_home_and_disabled_skills(world):
    home = world.top / "elsewhere"
    world.env["COPILOT_HOME"] = str(home)
    for name in ("off", "other-case", "by-project", "by-config"):
        write_skill(home / "skills" / name)
    write_skill(world.home / ".agents/skills/left-behind")
    write(
        home / "settings.json",
        '\ufeff// mine\n{"disabled_skills": [\n"off",\n"Other-Case", "github-pr-media",]}',
    )
    write(home / "config.json", {"trustedFolders": [str(world.project)], "disabledSkills": ["by-config"]})
    project_file = write(world.project / ".github/copilot/settings.json", {"disabledSkills": ["by-project"]})

    listing = world.confirmed("copilot")

    assert names(listing) == ["by-config", "by-project", "other-case", "customize-cloud-agent"]
    reason = entry_named(listing, "off").reason
    assert (reason.path, reason.line) == (home / "settings.json", 3)
    in_config, in_project, moved = (notice.reason for notice in listing.notices)
    assert in_config.path == home / "config.json"
    assert (in_project.path, in_project.line) == (project_file, 2)
    assert "COPILOT_HOME" in moved.text


@pytest.mark.real_agent
def test_outside_git_with_a_mistyped_setting(world):
    world.home = world.top / "home"
    world.cwd = world.home / "notes/today"
    (world.cwd / ".git").mkdir(parents=True)
    write_skill(world.home / "notes/.claude/skills/parent")
    write_skill(world.home / ".github/skills/in-home")
    write_skill(world.home / ".claude/skills/unread")
    write_skill(world.top / ".github/skills/above-home")
    write(world.home / ".copilot/settings.json", '{"disabledSkills": ["parent"],\n"skillDirectories": "x"}')

    listing = world.confirmed("copilot")

    assert names(listing) == ["in-home", "parent", *BUILTINS]
    [notice] = listing.notices
    assert (notice.reason.line, notice.fatal) == (2, False)
    assert world.states("copilot", personal=False).keys() == {"parent"}


def test_broken_settings_are_reported_and_ignored(world):
    write_skill(world.project / ".agents/skills/a")
    write(world.home / ".copilot/settings.json", '{\n"disabledSkills": ["a"]')

    listing = world.predict("copilot")

    assert names(listing)[0] == "a"
    assert "not valid JSON" in listing.notices[0].reason.text


def test_a_worktree_ends_the_climb(world):
    shutil.rmtree(world.project / ".git")
    write(world.project / ".git", "gitdir: elsewhere\n")
    write_skill(world.top / ".agents/skills/above")

    assert world.states("copilot") == {}


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (["a/b/SKILL.md"], None),
        (["a/skill.md"], "the file must be named SKILL.md, in just that spelling"),
        ([".a/SKILL.md"], "folders whose names start with a dot are skipped"),
        (["a/SKILL.md", "a/b/SKILL.md"], "it lies inside another skill"),
        (["SKILL.md", "a/SKILL.md"], "a SKILL.md directly in the skills folder hides all others"),
    ],
)
def test_passed_over(world, files, why):
    root = world.project / ".agents/skills"
    paths = [write(root / file, "") for file in files]
    environment = world.environment()

    assert passed_over(environment.at(root), environment.at(paths[-1])) == why
