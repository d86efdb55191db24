import pytest

from skillyard.agents.codex.predictor import passed_over
from skillyard.agents.listing import Scope, State
from support.world import link, skill_text, write, write_skill


def own(listing):
    return [entry for entry in listing.listed if entry.scope is not Scope.BUILTIN]


def why_missed(world, root, below):
    node = world.environment().at(root)
    return passed_over(node, node.file(*below.split("/")))


@pytest.mark.real_agent
def test_roots_and_their_order(world):
    world.cwd = world.project / "app/web"
    world.env["CODEX_HOME"] = str(world.top / "codex")
    write(world.top / "codex/config.toml", "features.omit_skill_descriptions = false")
    read = [
        world.project / ".agents/skills",
        world.project / ".codex/skills",
        world.project / "app/.agents/skills",
        world.cwd / ".codex/skills",
        world.top / "codex/skills",
        world.home / ".agents/skills",
    ]
    ignored = [
        world.top / ".agents/skills",
        world.cwd / "below/.agents/skills",
        world.project / ".claude/skills",
        world.home / ".codex/skills",
        world.top / "codex/skills/.system",
    ]
    for index, root in enumerate(read + ignored):
        write_skill(root / "same", f"Number {index}.")

    shown = [entry.shown for entry in own(world.confirmed("codex"))]

    assert shown[:4] == ["Number 0.", "Number 1.", "Number 2.", "Number 3."]
    assert sorted(shown[4:]) == ["Number 4.", "Number 5."]


@pytest.mark.real_agent
@pytest.mark.parametrize(("markers", "expected"), [('["top.txt"]', ["above", "here"]), ("[]", ["here"])])
def test_project_root_markers(world, markers, expected):
    write(world.home / ".codex/config.toml", f"project_root_markers = {markers}")
    write(world.top / "top.txt", "")
    write_skill(world.top / ".agents/skills/above")
    write_skill(world.project / ".agents/skills/here")

    assert [entry.name for entry in own(world.confirmed("codex"))] == expected
    assert world.ask_in_mirror("codex") == world.ask("codex")


@pytest.mark.real_agent
def test_depth_and_links(world):
    root, store = world.project / ".agents/skills", world.top / ".store"
    for folder in (
        "1/2/3/4/5/six",
        "1/2/3/4/5/six/seven",
        ".hidden/dotted",
        "outer",
        "outer/references/inner",
    ):
        write_skill(root / folder)
    write(store / "target-name/SKILL.md", skill_text("~"))
    link(root / "link-name", store / "target-name")
    link(root / "linked-file/SKILL.md", write_skill(store / "file"))
    link(root / "a-second-way/SKILL.md", root / "outer/SKILL.md")
    link(world.home / ".agents/skills/mine", root / "outer")
    link(root / "loop", root)

    listing = world.confirmed("codex")

    assert [(entry.name, entry.scope) for entry in own(listing)] == [
        ("six", Scope.PROJECT),
        ("target-name", Scope.PROJECT),
        ("inner", Scope.PERSONAL),
        ("outer", Scope.PERSONAL),
    ]
    assert [entry.name for entry in listing.entries if entry.state is State.DROPPED] == ["linked-file"]
    assert "6 folders deep" in why_missed(world, root, "1/2/3/4/5/six/seven/SKILL.md")
    assert "dot" in why_missed(world, root, ".hidden/dotted/SKILL.md")
    assert why_missed(world, root, "outer/SKILL.md") is None


@pytest.mark.real_agent
def test_traversal_limits(world):
    folders, files = world.project / ".agents/skills", world.home / ".agents/skills"
    for index in range(1997):
        (folders / f"m-{index}").mkdir(parents=True)
    for name in ("a", "y", "z"):
        write_skill(folders / name)
    for name in ("before", "next"):
        write_skill(files / name)
    for index in range(19_997):
        (files / f"before/{index}").touch()

    listing = world.confirmed("codex")

    assert [entry.name for entry in own(listing)] == ["a", "y", "before"]
    assert {notice.reason.path for notice in listing.notices} >= {folders, files}
    assert "2,000 folders" in why_missed(world, folders, "z/SKILL.md")
    assert "20,000 files" in why_missed(world, files, "next/SKILL.md")
    assert [item.name for item in world.ask_in_mirror("codex")] == [entry.name for entry in listing.listed]


@pytest.mark.real_agent
def test_nearest_readable_manifest_gives_the_namespace(world):
    root = world.project / ".agents/skills"
    write(world.project / ".claude-plugin/plugin.json", {"name": "repo"})
    manifests = {"named": {"name": "kit"}, "unnamed": {}, "broken": "{", "long": {"name": "n" * 125}}
    for folder, manifest in manifests.items():
        write_skill(root / folder)
        write(root / folder / ".cursor-plugin/plugin.json", manifest)
    write_skill(world.top / "store/outside")
    link(root / "outside", world.top / "store/outside")

    listing = world.confirmed("codex")

    assert [entry.name for entry in own(listing)] == [
        "kit:named",
        "outside",
        "repo:broken",
        "unnamed:unnamed",
    ]
    assert "129 characters" in listing.entries[-1].reason.text
    assert [item.name for item in world.ask_in_mirror("codex")] == [entry.name for entry in listing.listed]


def test_admin_skills_come_before_the_project_and_are_not_personal(world):
    write_skill(world.top / "system/etc/codex/skills/site")
    write_skill(world.project / ".agents/skills/ours")

    assert [entry.name for entry in own(world.predict("codex"))] == ["site", "ours"]
    assert list(world.states("codex", personal=False)) == ["ours"]
