import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.changes.content import File
from skillyard.evals.siblings import Collection, description_in
from skillyard.evals.suites.finder import load
from skillyard.evals.tuning.candidates import with_description
from skillyard.evals.tuning.prompts import split
from support.triggering import UNWANTED, VAGUE, WANTED, collection
from support.world import write, write_skill

WRITTEN = (
    "Old.",
    '"Old: one"',
    "'Old'",
    ">\n  Old\n  text.",
    "|-\n  Old.\n\n  More.",
    "Old\n  text.",
    "\n  Old.",
)
DESCRIPTIONS = st.text("ab :#'\"-\\{},&é日", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)


@given(
    DESCRIPTIONS, st.sampled_from(WRITTEN), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"])
)
def test_only_the_description_is_replaced(description, written, newline, mark):
    start = f"{mark}---\n# Keep.\nname: notes\ndescription:".replace("\n", newline).encode()
    end = "\nlicense: MIT  # too\n---\nBody.\n".replace("\n", newline).encode()
    files = {"SKILL.md": File(start + f" {written}".replace("\n", newline).encode() + end)}
    edited = with_description(files, description)
    assert description_in(edited) == description
    assert edited["SKILL.md"].data.startswith(start)
    assert edited["SKILL.md"].data.endswith(end)


@pytest.mark.parametrize("topic", range(len(WANTED)))
def test_paraphrases_stay_in_one_half(world, topic):
    paraphrase = f"Please, {WANTED[topic].removesuffix(', please.')}!"
    halves = split(load([collection(world, VAGUE, [*WANTED, paraphrase])]).cases)
    prompts = [{case.prompt for case in half} for half in halves]
    assert sorted(len(half & {WANTED[topic], paraphrase}) for half in prompts) == [0, 2]
    assert [len(half & set(UNWANTED)) for half in prompts] == [2, 2]


def test_siblings_are_what_is_published_together(world):
    for place in ("skills/notes", "skills/a", "plugins/p/skills/b", "plugins/p/skills/a", "tests/fixtures/c"):
        write_skill(world.project / place)
    for place in (".agents/skills/own", "api/.agents/skills/api", "web/.agents/skills/web", "skills/mine"):
        write_skill(world.project / place)
    write(world.project / ".gitignore", "skills/mine\n")
    found = Collection(world.project)

    def siblings(name):
        skills = [skill for skill in found.items if skill.name == name]
        return [s.folder.relative_to(world.project).as_posix() for s in found.siblings(skills)]

    assert siblings("notes") == ["skills/a", "plugins/p/skills/b"]
    assert siblings("api") == [".agents/skills/own"]
