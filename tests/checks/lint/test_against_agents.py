"""The real programs confirm each error, and read the fixed files as their authors mean them."""

import random

import pytest

from skillyard.agents.registry import AGENTS
from skillyard.checks.lint.fix import fixed
from skillyard.checks.lint.linter import lint
from skillyard.skill.document import Document
from skillyard.skill.source import SkillSource
from support.generated import mistyped_skill
from support.world import write


def words(shown):
    return shown.replace("&lt;", "<").replace("&gt;", ">").removesuffix(" - after a merge").split()


def typed_and_fixed(count):
    """Skills that their authors mean to be listed: each as typed, and a twin after `--fix`."""
    for index in range(count):
        for name in (f"typed-{index}", f"fixed-{index}"):
            document = Document.parse(SkillSource(name, mistyped_skill(random.Random(index), name).encode()))
            if document.description and not document.fields.keys() & {"disable-model-invocation", "paths"}:
                yield document, fixed(document) if name.startswith("fixed") else document.source


@pytest.mark.real_agent
@pytest.mark.parametrize("agent_id", AGENTS)
def test_a_skill_has_an_error_exactly_if_the_agent_misreads_it(world, agent_id):
    world.lift_limits()
    root = world.project / AGENTS[agent_id].skills_folder
    meant = {}
    for document, source in typed_and_fixed(150):
        write(root / source.folder_name / "SKILL.md", source.data)
        meant[source.folder_name] = document.description
    findings = lint([root], [AGENTS[agent_id]]).findings

    sent = dict(world.ask(agent_id))

    misread = {name for name in meant if words(sent.get(name) or "") != words(meant[name])}
    assert misread == {finding.place.path.parent.name for finding in findings if finding.severity == "error"}
    assert sum(name.startswith("fixed") for name in misread) < sum(
        name.startswith("typed") for name in misread
    )
