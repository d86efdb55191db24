"""Warnings: breaches of the Agent Skills specification that agents tolerate."""

import re
import unicodedata
from collections.abc import Iterator

from skillyard.checks.lint.subject import Subject
from skillyard.skill.fields import KNOWN_FIELDS
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.skill.yamltree import Mapping, Scalar, YamlNode

NAME_FORMAT = Rule(
    "name-format", Severity.WARNING, "The name is not lower-case ASCII words joined by hyphens."
)
NAME_MISMATCH = Rule("name-mismatch", Severity.WARNING, "The name differs from the folder's.")
FIELD_LENGTH = Rule("field-length", Severity.WARNING, "A field is longer than the specification allows.")
FIELD_TYPE = Rule("field-type", Severity.WARNING, "A field has another type than the specification gives it.")
UNKNOWN_FIELD = Rule(
    "unknown-field", Severity.WARNING, "Neither the specification nor an agent knows a field."
)
CUT_BY_COMMENT = Rule("cut-by-comment", Severity.WARNING, "A `#` ends the description in mid-sentence.")
RULES = (NAME_FORMAT, NAME_MISMATCH, FIELD_LENGTH, FIELD_TYPE, UNKNOWN_FIELD, CUT_BY_COMMENT)

_MAX_LENGTHS = {"name": 64, "description": 1024, "compatibility": 500}
_COMMENT_IN_SENTENCE = re.compile(r"(?<=[\w,]) #+ \S")


def check(skill: Subject) -> Iterator[Finding]:
    at_fault = {misreading.field for misreading in skill.misreadings.values()}  # those have their error
    yield from _name(skill)
    for key, field in skill.document.fields.items():
        if key not in KNOWN_FIELDS:
            place = skill.at(field.key_start, field.key_start + len(key))
            yield UNKNOWN_FIELD.at(place, f"no agent reads the field `{key}`", "move it under `metadata`")
        elif key in at_fault or field.node is None:
            continue
        elif (length := len(field.text or "")) > _MAX_LENGTHS.get(key, length):
            message = f"`{key}` has {length:,} characters; the specification allows {_MAX_LENGTHS[key]:,}"
            yield FIELD_LENGTH.at(skill.at_field(key), message, "shorten it")
        elif expected := _expected_type(key, field.node):
            yield FIELD_TYPE.at(skill.at_field(key), f"by the specification, `{key}` is {expected}")
        elif key == "description" and (cut := _COMMENT_IN_SENTENCE.match(skill.document.text, field.end)):
            message = "YAML takes ` #` for the start of a comment, so the description ends here"
            fix = "put the value in quotes, or two spaces before a real comment"
            yield CUT_BY_COMMENT.at(skill.at(*cut.span()), message, fix)


def _name(skill: Subject) -> Iterator[Finding]:
    if (written := skill.document.field_text("name")) is None:
        return
    name = unicodedata.normalize("NFKC", written)
    folder = unicodedata.normalize("NFKC", skill.document.source.folder_name)
    if name != name.lower() or not all(word.isalnum() for word in name.split("-")):
        message = f"`{written}` is not lower-case letters and digits joined by single hyphens"
        yield NAME_FORMAT.at(skill.at_field("name"), message, "rename the skill and its folder")
    elif not written.isascii():
        message = f"`{written}` is not ASCII, which not every agent and catalog accepts"
        yield NAME_FORMAT.at(skill.at_field("name"), message, "use only a-z, 0-9 and hyphens")
    if name != folder:
        message = (
            f"the name `{written}` differs from the folder `{folder}`, and agents disagree on which counts"
        )
        yield NAME_MISMATCH.at(skill.at_field("name"), message, "make them the same")


def _expected_type(key: str, node: YamlNode) -> str | None:
    if key == "metadata" and not (
        isinstance(node, Mapping) and all(_is_text(value) for _, value in node.pairs)
    ):
        return "a map whose values are all text (numbers and truth values need quotes)"
    if key == "allowed-tools" and not isinstance(node, Scalar):
        return "one line of tools separated by spaces"
    if key == "license" and not isinstance(node, Scalar):
        return "text"
    if key == "compatibility" and not (isinstance(node, Scalar) and node.text):
        return "text that is not empty"
    return None


def _is_text(node: YamlNode) -> bool:
    return isinstance(node, Scalar) and isinstance(node.value, str)
