"""OpenCode wants a name as text and, to list the skill, a description as text. It checks nothing else."""

from typing import Any

from skillyard.agents.jsyaml import Opaque
from skillyard.agents.opencode import frontmatter
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource

_KINDS = {list: "a list", dict: "a mapping", bool: "true or false"}


def read(source: SkillSource) -> Reading | Rejection:
    fields = frontmatter.fields(source.data)
    if isinstance(fields, Rejection):
        return fields
    if "name" not in fields:
        return Rejection("the frontmatter has no name", "name", "add a `name:` line")
    for field in ("name", "description"):
        if not isinstance(value := fields.get(field, ""), str):
            return _not_text(field, value)
    return Reading(fields["name"], fields.get("description"))


def _not_text(field: str, value: Any) -> Rejection:
    if value is None:
        return Rejection(f"the {field} has no value", field)
    kind = value.value if isinstance(value, Opaque) else _KINDS.get(type(value), "a number")
    return Rejection(f"the {field} is read as {kind}, not as text", field, "put it in quotes")
