"""Compares `doctor` with what one installed release of an agent really sends."""

import os
import random
import shutil
from functools import partial

from skillyard.agents.live.compare import Difference, differences
from skillyard.agents.live.launch import ask
from skillyard.agents.registry import AGENTS
from support.cli import run_process
from support.generated import write_library, write_mistyped_skills
from support.odd_skills import write_odd_skills
from support.world import write, write_skill

# Each sits on one side of a change in some agent's table of releases.
TELLING_FILES = {
    "bullets": "description: |\n  Drafts notes.\n\n  - after: a merge\n  - loop\nwhen_to_use: |\n  daily\n",
    "quoted-beside-typo": 'description: "Drafts: notes" # why\nargument-hint: [from] [to]\n',
    "claude-api": "description: Calls a model.\n",
    "two  spaces": "description: Drafts notes.\n",
    "long-header": f"description: Drafts notes.\nnote: {'x' * 70_000}\n",
}


def odd_library(world, root):
    world.lift_limits()
    write_odd_skills(root)
    write_mistyped_skills(random.Random(1), root, 300)
    if os.name != "nt":
        write_skill(root / "a::b")
    write_skill(root / "reserved", name="anthropic-skills")
    write_skill(root / "reserved-prefix", name="anthropic-skills:pdf")
    for folder, fields in TELLING_FILES.items():
        write(root / folder / "SKILL.md", f"---\nname: {folder}\n{fields}---\nFollow the steps.\n")


def lone_skill(world, root):
    """Leaves room for the whole description of each built-in skill."""
    world.lift_limits()
    write_skill(root / "notes")


def seeded_library(count, world, root):
    write_library(random.Random(count), [root], count)


def corpus_library(corpus, seed, world, root):
    files = {file.parent.name: file for file in sorted(corpus.rglob("SKILL.md"))}
    for name in random.Random(seed).sample(sorted(files), 150):
        (root / name).mkdir(parents=True)
        shutil.copy(files[name], root / name)


LIBRARIES = {
    "one skill": lone_skill,
    "odd files": odd_library,
    "150 seeded skills": partial(seeded_library, 150),
    "600 seeded skills": partial(seeded_library, 600),
}


def compare(world, agent_id, programs, write_skills):
    """Returns `doctor`'s view of the agent in the folder `programs`, and how that agent differs from it."""
    agent = AGENTS[agent_id]
    world.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    write_skills(world, world.project / agent.skills_folder)
    homes = dict.fromkeys(("HOME", "USERPROFILE"), str(world.home))
    env = {**world.env, **homes, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    outcome = run_process(world.project, "doctor", "--format", "json", env=env)
    assert outcome.status == 0, outcome.err
    view = outcome.json["agents"][agent_id]

    world.versions[agent_id] = view["version"]
    listing = world.predict(agent_id)
    told = [(skill["name"], skill["shown"]) for skill in view["skills"][: len(listing.listed)]]
    assert told == [(entry.name, entry.shown) for entry in listing.listed]

    sent = ask(agent, programs / agent.program, world.environment())
    return view, [*differences(listing, sent), *_builtin_differences(listing, dict(sent))]


def _builtin_differences(listing, shown):
    """A change in their length may move the edge of the budget only in some other library."""
    for entry in listing.listed:
        length = len(shown.get(entry.name) or "")
        if entry.state == "full" and entry.builtin_length not in (None, length):
            yield Difference(
                entry.name, f"built in, {entry.builtin_length} characters", f"{length} characters"
            )
