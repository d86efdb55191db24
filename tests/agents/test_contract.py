"""What holds for every agent's model, checked against the real program."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.listing import LISTED, Scope, State
from skillyard.agents.reading import Reading, Rejection
from skillyard.agents.registry import AGENTS
from skillyard.skill.source import SkillSource
from support.generated import PUNCTUATION, write_library, write_mistyped_skills
from support.odd_skills import write_odd_skills
from support.world import write_skill

pytestmark = pytest.mark.parametrize("agent_id", AGENTS)


@pytest.fixture
def root(world, agent_id):
    world.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return world.project / AGENTS[agent_id].skills_folder


@pytest.mark.real_agent
def test_odd_and_mistyped_files(world, agent_id, root):
    world.lift_limits()
    write_odd_skills(root)
    write_mistyped_skills(random.Random(1), root, 300)

    listing = world.confirmed(agent_id)

    assert sum(entry.shown is not None for entry in listing.entries) > 100
    assert not any(entry.lost_to_budget for entry in listing.entries)


@pytest.mark.real_agent
@pytest.mark.parametrize("count", [8, 600])
def test_random_library_with_default_settings(world, agent_id, root, count):
    write_library(random.Random(count), [root, world.home / AGENTS[agent_id].skills_folder], count)

    listing = world.confirmed(agent_id)

    over_budget = count == 600 and listing.budget.limit is not None
    assert any(entry.lost_to_budget for entry in listing.entries) == over_budget


def test_entries_are_consistent(world, agent_id, root):
    write_odd_skills(root)

    listing = world.predict(agent_id)

    assert listing.entries[: len(listing.listed)] == listing.listed
    for entry in listing.entries:
        assert entry.state is State.FULL or entry.reason
        assert (entry.size > 0) == (entry.state in LISTED)
        assert (entry.shown is not None) == (
            entry.state in (State.FULL, State.CUT) and entry.scope != Scope.BUILTIN
        )


def test_personal_skills_can_be_left_out(world, agent_id, root):
    world.env.clear()
    write_skill(root / "ours")
    write_skill(world.home / AGENTS[agent_id].skills_folder / "mine")

    assert "mine" in world.states(agent_id)
    assert world.states(agent_id, personal=False).keys() == {"ours"}
    assert world.states(agent_id, personal=False)["ours"] in LISTED


def test_bad_files_do_not_hide_the_others(world, agent_id, root):
    write_skill(root / "fine")
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    write_skill(root / "bomb", extra=bomb)
    write_skill(root / "deep", extra=f"metadata: {'[' * 9000}{']' * 9000}\n")
    write_skill(root / "huge", body="x" * 9_000_000)
    (root / "loop").symlink_to(root)
    (root / "self").symlink_to(root / "self")

    states = world.states(agent_id)

    assert states["fine"] in LISTED
    assert [states[name] for name in ("bomb", "deep", "huge")] == [State.DROPPED] * 3


@given(
    st.lists(st.sampled_from([*PUNCTUATION, "\n", "\r", "name", "description"]) | st.text(max_size=3)),
    st.binary(),
)
def test_parser_answers_for_any_input(agent_id, parts, noise):
    for data in (f"---\n{''.join(parts)}\n---\n".encode(), b"---\n" + noise):
        assert isinstance(AGENTS[agent_id].parser.read(SkillSource("x", data, data)), Reading | Rejection)
