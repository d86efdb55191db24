import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.codex.headless import toml_value
from skillyard.agents.codex.settings import SETTINGS
from skillyard.agents.listing import State
from skillyard.errors import UnusableInput
from support.world import link, write, write_skill

DESCRIPTIONS = "features.omit_skill_descriptions = false\n"


def trust(folder, level="trusted"):
    return f"projects.'{folder}'.trust_level = '{level}'\n"


def rule(selector, enabled="false"):
    return f"[[skills.config]]\n{selector}\nenabled = {enabled}\n"


def notices(listing):
    """By file and line, without the one about names only."""
    reasons = [notice.reason for notice in listing.notices]
    return {(reason.path, reason.line): reason for reason in reasons if "names only" not in reason.text}


@pytest.mark.real_agent
def test_entries_that_turn_skills_off(world):
    root = world.home / ".agents/skills"
    for name in ("named", "tilde", "relative", "folder", "both", "cased", "again", "by-project"):
        write_skill(root / name)
    link(root / "link", write_skill(world.top / "linked").parent)
    selectors = [
        "name = 'named'",
        "path = '~/.agents/skills/tilde/SKILL.md'",
        "path = '../.agents/skills/relative/SKILL.md'",
        f"path = '{root}/link/SKILL.md'",
        "name = 'imagegen'",
        f"path = '{root}/folder'",
        f"name = 'both'\npath = '{root}/both/SKILL.md'",
        "name = 'Cased'",
        "name = 'again'",
    ]
    text = (
        trust(world.project) + "".join(map(rule, selectors)) + rule(f"path = '{root}/again/SKILL.md'", "true")
    )
    user = write(world.home / ".codex/config.toml", text)
    project = write(world.project / ".codex/config.toml", rule("name = 'by-project'"))

    listing = world.confirmed("codex")

    hidden = {entry.name: entry.reason.line for entry in listing.entries if entry.state is State.HIDDEN}
    assert hidden == {"named": 2, "tilde": 5, "relative": 8, "linked": 11, "imagegen": 14}
    assert {place: reason.fix for place, reason in notices(listing).items()} == {
        (user, 17): "add /SKILL.md to the path",
        (user, 20): "give it one of the two",
        (user, 24): "write `cased`",
        (project, 1): "move the entry there",
    }
    assert [item.name for item in world.ask_in_mirror("codex")] == [entry.name for entry in listing.listed]


@pytest.mark.real_agent
def test_openai_yaml_hides_or_is_reported(world):
    sidecars = {
        "manual": "policy:\n  allow_implicit_invocation: false\n",
        "chat": "policy:\n  products: [chatgpt]\n",
        "quoted": 'policy:\n  allow_implicit_invocation: "false"\n',
    }
    root = world.project / ".agents/skills"
    for name, text in sidecars.items():
        write_skill(root / name)
        write(root / name / "agents/openai.yaml", text)

    listing = world.confirmed("codex")

    assert world.states("codex") == {"manual": State.HIDDEN, "chat": State.HIDDEN, "quoted": State.NAME_ONLY}
    assert list(notices(listing)) == [(root / "quoted/agents/openai.yaml", 2)]


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("levels", "applies"),
    [
        ({"project": "trusted"}, True),
        ({"project/app": "trusted"}, True),
        ({"project": "trusted", "project/app": "untrusted"}, False),
        ({".": "trusted"}, False),
    ],
)
def test_project_configuration_needs_trust(world, levels, applies):
    world.cwd = world.project / "app"
    write_skill(world.cwd / ".codex/skills/notes")
    config = write(world.cwd / ".codex/config.toml", DESCRIPTIONS)
    write(world.home / ".codex/config.toml", "".join(trust(world.top / k, v) for k, v in levels.items()))

    listing = world.confirmed("codex")

    assert world.states("codex") == {"notes": State.FULL if applies else State.NAME_ONLY}
    assert list(notices(listing)) == ([] if applies else [(config, 1)])
    assert world.states("codex", personal=False) == {"notes": State.FULL}


@pytest.mark.real_agent
def test_worktree_has_the_trust_of_its_repository(world):
    git = ["git", "-C", world.project, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["commit", "--allow-empty", "-m", "start"], ["worktree", "add", "../tree"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    world.cwd = world.top / "tree"
    write(world.cwd / ".codex/config.toml", "skills.include_instructions = false")
    write(world.home / ".codex/config.toml", trust(world.project))

    assert {entry.state for entry in world.confirmed("codex").entries} == {State.HIDDEN}
    assert world.ask_in_mirror("codex") == []


@pytest.mark.real_agent
def test_settings_without_effect_in_a_file_saved_on_windows(world):
    write_skill(world.project / ".agents/skills/notes")
    lines = [
        "\ufeffomit_skill_descriptions = false",
        "features.skills = false",
        "skills = {",
        "  bundled.enabled = false,",
        "}",
        "[profiles.fast]",
        "model_context_window = 10",
    ]
    write(world.home / ".codex/config.toml", "\r\n".join(lines))

    listing = world.confirmed("codex")

    assert [(entry.name, entry.state) for entry in listing.listed] == [("notes", State.NAME_ONLY)]
    assert sorted(line for _, line in notices(listing)) == [1, 2, 7]
    assert not any(notice.fatal for notice in listing.notices)


@pytest.mark.real_agent
@pytest.mark.parametrize(
    "faulty",
    [
        b"model =",
        b"# Gr\xf6\xdfe",
        b"features.omit_skill_descriptions = 'false'",
        b"skills.max_context_tokens = 0",
        b"skills.bundled = false",
        b"[[skills.config]]\nname = 'notes'",
        b"[skills.config]\nname = 'notes'\nenabled = false",
        b"profile = 'fast'",
        b"model_catalog_json = 'missing.json'",
    ],
)
def test_settings_that_stop_codex(world, faulty):
    write_skill(world.project / ".agents/skills/notes")
    config = write(world.home / ".codex/config.toml", b"# mine\n" + faulty + b"\n")

    fatal = [notice.reason for notice in world.predict("codex").notices if notice.fatal]

    assert [(reason.path, reason.line) for reason in fatal] == [(config, 2)]
    assert world.states("codex") == {"notes": State.NAME_ONLY}
    with pytest.raises(UnusableInput, match="Error"):
        world.ask("codex")


WORDS = st.sampled_from(["", "a", "~", "/", "a@b", "\0", "name", "path", "enabled", "trust_level"])
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers(-9, 10**12),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(WORDS, values, max_size=3),
)
KEYS = [*map(str, SETTINGS), "skills", "skills.config", "features", "plugins", "projects", "mcp_servers"]


@given(st.sampled_from(KEYS), VALUES)
def test_no_setting_loses_track_of_a_skill(world, key, value):
    write_skill(world.project / ".agents/skills/notes")
    write(world.home / ".codex/config.toml", f"{key} = {toml_value(value)}")

    assert list(world.states("codex")) == ["notes"]
