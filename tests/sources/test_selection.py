import json

import pytest

from skillyard.sources.selection import select_all
from support.remotes import skill_text, skills


def versions(*folders, name="polish"):
    return {f"{folder}/{name}/SKILL.md": skill_text(name, body=f"From {folder}.\n") for folder in folders}


@pytest.fixture
def select(github, offer):
    def run(files, suffix="", **options):
        github.repo("o/tools", files)
        return select_all(offer("o/tools" + suffix), **options)

    return run


def paths(found):
    return [skill.path for skill in found]


@pytest.mark.parametrize(
    ("meant", "others", "agents"),
    [
        ("skills", [".agents/skills", ".claude/skills", "docs/ja-JP/skills", "dist/skills"], []),
        (".agents/skills", [".claude/skills", ".cursor/skills", "cli/assets/.agents/skills"], []),
        (".claude/skills", [".cursor/skills", ".a/skills", "cli/assets/.claude/skills"], []),
        ("skills", ["skills/i18n/de", "skills/zh-CN"], []),
        ("providers/claude/skills", ["providers/other/skills"], []),
        (".gemini/skills", ["skills", ".claude/skills", "cli/assets/.gemini/skills"], ["gemini"]),
        (".agents/skills", [".claude/skills", ".gemini/skills"], ["codex"]),
        ("skills", [".claude/skills", ".gemini/skills"], ["claude-code", "gemini"]),
    ],
)
def test_of_namesakes_the_one_meant_is_taken(select, meant, others, agents):
    selection = select(versions(meant, *others), agents=agents)
    assert paths(selection.skills) == [f"{meant}/polish"]
    assert len(selection.passed_over[selection.skills[0]]) == len(others)


@pytest.mark.parametrize(
    "manifest",
    [
        {".claude-plugin/plugin.json": {"skills": "./kit/skills/"}},
        {".codex-plugin/plugin.json": {"skills": [{"source": {"path": "./kit/skills/polish"}}]}},
        {".claude-plugin/marketplace.json": {"plugins": [{"name": "kit", "source": "./kit"}]}},
    ],
)
def test_what_a_manifest_lists_comes_first(select, manifest):
    files = versions("skills", "kit/skills") | {path: json.dumps(value) for path, value in manifest.items()}
    assert paths(select(files).skills) == ["kit/skills/polish"]


def test_an_agents_build_is_found_where_it_equals_another(select):
    files = (
        versions("skills")
        | skills("polish", under=".claude/skills")
        | skills("polish", under=".codex/skills")
    )
    assert paths(select(files, agents=["codex"]).skills) == [".claude/skills/polish"]


def test_namesakes_that_really_differ_are_left_to_the_user(select):
    selection = select(versions("plugins/chat/skills", "plugins/mail/skills") | skills("notes"))
    assert paths(selection.skills) == ["skills/notes"]
    assert list(map(paths, selection.contested)) == [
        ["plugins/chat/skills/polish", "plugins/mail/skills/polish"]
    ]


def test_fixtures_examples_and_internal_skills_are_set_aside(select):
    internal = skill_text("release", "Cuts ours.\nmetadata:\n  internal: true")
    files = (
        skills("test", "template") | skills("odd", under="tests/fixtures") | skills("demo", under="examples")
    )
    selection = select(
        files | {"skills/release/SKILL.md": internal, "template/SKILL.md": skill_text("blank")}
    )
    assert paths(selection.skills) == ["skills/template", "skills/test"]
    kinds = {skill.name: kind for skill, kind in selection.set_aside.items()}
    assert kinds == {"odd": "fixture", "demo": "example", "blank": "example", "release": "internal skill"}


@pytest.mark.parametrize(("folder", "suffix"), [("examples", ""), ("tests/fixtures", "#:tests/fixtures")])
def test_samples_are_taken_where_they_are_what_was_asked_for(select, folder, suffix):
    assert len(select(skills("one", "two", under=folder), suffix).skills) == 2


@pytest.mark.parametrize(
    ("pattern", "left"),
    [("old", ["a-one", "a-two", "b"]), ("a-*", ["b", "old"]), ("./skills/old/", ["a-one", "a-two", "old"])],
)
def test_patterns_exclude_by_name_or_with_a_slash_by_folder(select, pattern, left):
    files = skills("a-one", "a-two") | skills("b", under="skills/old") | skills("old", under="more")
    assert [skill.name for skill in select(files, exclude=[pattern]).skills] == left


@pytest.mark.parametrize(
    ("patterns", "left"),
    [(["a-{one,six}"], ["a-two", "b"]), (["a-*", "!*-two"], ["a-two", "b"]), (["!a-two", "a-*"], ["b"])],
)
def test_patterns_take_braces_and_a_later_one_takes_a_skill_back(select, patterns, left):
    assert [skill.name for skill in select(skills("a-one", "a-two", "b"), exclude=patterns).skills] == left


def test_no_other_version_takes_the_place_of_an_excluded_or_retired_skill(select):
    files = (
        versions("skills", ".claude/skills") | skills("retired", under="docs/ja-JP/skills") | skills("notes")
    )
    assert paths(select(files, exclude=["skills/polish"]).skills) == ["skills/notes"]


def test_excluding_one_of_two_rivals_settles_it(select):
    assert paths(select(versions("chat/skills", "mail/skills"), exclude=["chat/*"]).skills) == [
        "mail/skills/polish"
    ]


def test_only_a_skill_that_no_agent_can_use_is_broken(select):
    selection = select(
        {"colon/SKILL.md": skill_text("colon", "Use when: asked"), "bare/SKILL.md": "# Bare\n"}
    )
    assert (paths(selection.skills), paths(selection.broken)) == (["colon"], ["bare"])
