"""A team's set-up is committed: `init`, doctor's fixes, `keep` and `fit --shared`."""

import random
import tomllib

import pytest

from support.cli import run
from support.generated import write_library
from support.transcripts import write_use
from support.workspaces import add_reference
from support.world import link, write, write_skill


def settings(world):
    return tomllib.loads((world.project / "skillyard.toml").read_text(encoding="utf-8"))


def fixes(world):
    return " ".join(
        one["fix"] or "" for one in run(world.project, "doctor", "--format=json").json["problems"]
    )


def library(world, toml, count=110):
    root = world.project / ".agents/skills"
    root.mkdir(parents=True)
    link(world.project / ".claude/skills", root)
    write(world.project / "skillyard.toml", toml)
    return write_library(random.Random(7), [root], count, words=(20, 90))


@pytest.mark.parametrize(
    ("files", "agents"),
    [
        (["CLAUDE.md", ".github/workflows/ci.yml"], ["claude-code"]),
        (["AGENTS.md", "opencode.json"], ["codex", "opencode"]),
        ([".github/copilot-instructions.md", ".gemini/settings.json"], ["copilot", "gemini"]),
    ],
)
def test_init_finds_the_agents(world, files, agents):
    for file in files:
        write(world.project / file, "{}")
    assert run(world.project, "init").status == 0
    assert settings(world) == {"agents": agents}


def test_init_excludes_what_is_shipped_and_keeps_what_is_set(world):
    write(world.project / "packages/sdk/package.json", "{}")
    for folder in (
        "packages/sdk/skills/a",
        "tests/fixtures/p/.agents/skills/b",
        ".claude/skills/c",
        "skills/d",
    ):
        write_skill(world.project / folder)
    assert '"/packages/sdk/skills" to `exclude`' in fixes(world)
    write(world.project / "skillyard.toml", '# Ours\r\nagents = ["codex"]\r\n\r\n[lint]\r\nadvice = true\r\n')
    assert "Next: skillyard import" in run(world.project, "init").out
    exclude = ["/packages/sdk/skills", "/tests/fixtures"]
    assert settings(world) == {"agents": ["codex"], "exclude": exclude, "lint": {"advice": True}}
    assert (world.project / "skillyard.toml").read_bytes().startswith(b"# Ours\r\n")
    assert "exclude" not in fixes(world)
    assert run(world.project, "init", "--format=json").json["applied"] is False


@pytest.mark.parametrize("folder", [".claude/skills/a", ".kiro/skills/a", ".claude/skills/group/a", "linked"])
def test_doctor_suggests_import_only_where_that_does_something(world, folder):
    if folder == "linked":
        link(world.project / ".claude/skills/a", write_skill(world.project / "docs/a").parent)
    else:
        write_skill(world.project / folder)
    is_suggested = "skillyard import" in fixes(world)
    assert is_suggested == bool(run(world.project, "import", "--format=json").json["changes"])


def test_add_tells_of_an_agents_setting_once(world):
    for name in "ab":
        write_skill(world.top / "source" / name)
    first, second = (run(world.project, "add", world.top / "source", "--skill", name).out for name in "ab")
    assert ("omit_skill_descriptions" in first, "omit_skill_descriptions" in second) == (True, False)


def test_equal_warnings_are_grouped(world):
    for name in "abcde":
        write_skill(world.top / "source" / name)
    run(world.project, "add", world.top / "source", "--all")
    for name in "abcde":
        write(world.project / ".agents/skills" / name / "notes.md", "Mine.")
    assert "a, b, c, d and e: edited: notes.md (kept)" in run(world.project, "sync").out


@pytest.mark.parametrize("keeps", [False, True])
def test_after_fit_shared_the_check_passes_for_everyone(world, keeps):
    agents = ["claude-code", "codex", "copilot"] if keeps else ["claude-code", "codex"]
    names = library(world, f"agents = {agents!r}\n", count=70)
    if keeps:
        write(world.project / "skillyard.toml", f"agents = {agents!r}\nkeep = {sorted(names)[:2]!r}\n")
    assert run(world.project, "doctor", "--check").status == 1
    done = run(world.project, "fit", "--shared", "--apply")
    assert done.status == 0, done.out
    assert run(world.project, "doctor", "--check").status == 0
    assert not (world.project / ".claude/settings.local.json").exists()
    assert not (world.home / ".codex").exists()


def test_keep_holds_the_check_to_those_skills(world):
    names = sorted(library(world, ""))
    for keep, status in (names[0], 0), (names[-1], 1), ("misspelt", 1):
        write(world.project / "skillyard.toml", f'agents = ["claude-code"]\nkeep = ["{keep}"]\n')
        assert run(world.project, "doctor", "--check").status == status, keep


def test_fit_shared_refuses_settings_that_git_ignores(world):
    library(world, 'agents = ["claude-code"]\n')
    write(world.project / ".gitignore", "settings.json\n")
    assert "Git ignores .claude/settings.json" in run(world.project, "fit", "--shared", "--apply").err


def test_on_thin_data_own_skills_do_not_give_way_to_one_just_installed(world):
    names = library(world, 'agents = ["claude-code"]\n')
    write_use(world.home, world.project, names, [])
    add_reference(world, "zzz-new")
    fit = run(world.project, "fit", "--format=json").json["agents"]["claude-code"]
    assert (fit["demoted"], fit["short"]) == ([], [])


def test_disable_and_enable_take_several_names(world):
    for name in "abc":
        write_skill(world.project / ".claude/skills" / name)
    assert run(world.project, "disable", "a", "b", "--agent=claude-code").status == 0
    assert world.states("claude-code") == {"a": "hidden", "b": "hidden", "c": "full"}
    assert run(world.project, "disable", "c", "nothing", "--agent=claude-code").status == 2
    run(world.project, "enable", "b", "a", "--agent=claude-code")
    assert set(world.states("claude-code").values()) == {"full"}


def test_a_private_skill_is_named_in_no_committable_settings(world):
    write(world.project / ".gitignore", "mine/\n")
    write_skill(world.project / ".agents/skills/mine")
    assert "would name it" in run(world.project, "disable", "mine", "--agent=opencode").out
    assert run(world.project, "disable", "mine", "--agent=opencode", "--global").status == 0
    assert (world.states("opencode"), (world.project / "opencode.json").exists()) == (
        {"mine": "hidden"},
        False,
    )
