import random
from itertools import combinations
from pathlib import Path

import pytest

from skillyard.checks.lint import overlap
from skillyard.checks.lint.files import NamedSkill
from skillyard.checks.lint.linter import lint
from skillyard.search.likeness import likeness, profile
from skillyard.skill.findings import Place
from support.world import write_skill

NOTES = "Use when asked for a changelog. Drafts release notes from merged pull requests and the git log."


@pytest.mark.parametrize(
    ("other", "extra", "expected"),
    [
        (NOTES.replace("asked for", "the user wants"), "", ["overlap"]),
        (NOTES.replace("the git log", "Jira tickets"), "", ["weak-overlap"]),
        ("Use when a migration is due. Reviews SQL for locks.", "", []),
        (NOTES, "disable-model-invocation: true\n", []),
    ],
)
def test_likeness_sets_the_severity(tmp_path, other, extra, expected):
    write_skill(tmp_path / "notes", NOTES)
    write_skill(tmp_path / "other", other, extra)
    found = [one for one in lint([tmp_path], advice=True).findings if "overlap" in one.rule]
    assert [one.rule for one in found] == expected
    assert all("`notes`" in one.message and one.place.line == 3 for one in found)
    assert not any(one.rule == "weak-overlap" for one in lint([tmp_path]).findings)


@pytest.mark.parametrize(("advice", "least"), [(False, overlap.NEARLY_SAME), (True, overlap.ALIKE)])
def test_the_shortcut_finds_what_comparing_every_pair_does(advice, least):
    words = ["deploy", "kafka", "review", "invoice", "python", "schema", "zebra", "docker", "pdf", "slack"]
    pick = random.Random(1)
    texts = [" ".join(pick.sample(words, pick.randint(3, 8))) for _ in range(50)]
    skills = [NamedSkill(f"s{n}", Place(Path(f"{n:02}")), n, text) for n, text in enumerate(texts)]
    expected = {
        later.place
        for earlier, later in combinations(skills, 2)
        if likeness(profile(earlier.description), profile(later.description)) >= least
    }
    assert {finding.place for finding in overlap.check(skills, advice)} == expected != set()
