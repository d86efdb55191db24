"""The templates that come with Skillyard: outlines to fill in, and whole skills."""

from dataclasses import dataclass
from pathlib import Path

from skillyard.changes.content import File, leaves, snapshot
from skillyard.errors import UnusableInput
from skillyard.inventory.items import is_noise

PLAIN = "procedure"
WITH_SCRIPT = "checked-procedure"


@dataclass(frozen=True)
class Template:
    name: str
    summary: str
    is_bundled: bool = False
    """A bundled skill has a SKILL.md and works as it is. An outline has only a body."""

    def files(self) -> dict[str, bytes]:
        folder = Path(__file__).parent / ("bundled" if self.is_bundled else "templates") / self.name
        found = leaves(snapshot(folder)).items()
        return {name: leaf.data for name, leaf in found if isinstance(leaf, File) and not is_noise(name)}


TEMPLATES = {
    template.name: template
    for template in (
        Template(PLAIN, "Instructions only: when to use it, the steps, and what not to do."),
        Template(WITH_SCRIPT, "A procedure whose script's exit status decides when it is done."),
        Template("skillyard-creator", "Has the agent interview you, then draft and test a skill.", True),
        Template(
            "verified-regex", "Writes a regular expression and proves it in Node, PHP and Python.", True
        ),
    )
}


def template_named(name: str) -> Template:
    if name not in TEMPLATES:
        raise UnusableInput(f"There is no template {name!r}. Choose from {', '.join(TEMPLATES)}.")
    return TEMPLATES[name]
