"""What the place of a skill in its source says about it."""

import re
from enum import IntEnum

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.inventory.project import SKILLS_FOLDER
from skillyard.util.walking import EXAMPLE_FOLDER, OUTPUT_FOLDER, TEST_FOLDER

_PACKAGE_FOLDER = re.compile(r"assets|bundled?|generated|out|resources")
_TRANSLATION_FOLDER = re.compile(
    r"i18n|l10n|locales?|translations?"
    r"|(ar|de|es|fr|hi|id|it|ja|ko|nl|pl|pt|ru|th|tr|uk|vi|zh)([-_][a-z]{2,4})?"
)
AGENT_WORDS = {word for agent in AGENTS for word in (agent, agent.partition("-")[0])}


class Place(IntEnum):
    """From the likeliest to hold the skill as its author meant it, to the least likely."""

    CONVENTIONAL = 0
    SHARED = 1
    PLAIN = 2
    BUILD = 3
    PACKAGED = 4
    TRANSLATION = 5
    EXAMPLE = 6
    FIXTURE = 7


def place_of(path: str) -> Place:
    """`path` is a skill's folder, from the folder that the user asked for."""
    *above, own = path.split("/")
    sign = max(map(sign_of, above), default=Place.PLAIN)
    # `skills/template` is a skill about templates. Elsewhere, such a folder is a blank to copy.
    if "skills" not in above and EXAMPLE_FOLDER.fullmatch(own):
        return max(Place.EXAMPLE, sign)
    if "/".join(above) == SKILLS_FOLDER:
        return Place.SHARED
    return Place.CONVENTIONAL if sign is Place.PLAIN and above[:1] == ["skills"] else sign


def sign_of(folder_name: str) -> Place:
    """What a folder of this name says about the skills below it."""
    name = folder_name.lower()
    if TEST_FOLDER.fullmatch(name):
        return Place.FIXTURE
    if EXAMPLE_FOLDER.fullmatch(name):
        return Place.EXAMPLE
    if _TRANSLATION_FOLDER.fullmatch(name):
        return Place.TRANSLATION
    if OUTPUT_FOLDER.fullmatch(name) or _PACKAGE_FOLDER.fullmatch(name):
        return Place.PACKAGED
    return Place.BUILD if name.startswith(".") or name in AGENT_WORDS else Place.PLAIN


def is_build_for(agent: Agent, path: str) -> bool:
    above = path.split("/")[:-1]
    names = {agent.id, agent.id.partition("-")[0], *(folder.partition("/")[0] for folder in agent.own_skills)}
    return not names.isdisjoint(above)
