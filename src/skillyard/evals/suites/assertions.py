"""The assertions of `evals.json` and `eval.yaml`: prose for the judge, or an object with a `type`."""

import re
from typing import Any

import msgspec

from skillyard.evals.checks import AnyCheck, FileExists, FileTarget, Judged, Regex
from skillyard.evals.suites.reading import project_path

Assertion = str | dict[str, Any]

_OF_TEXT = re.compile(r"(?:output_|(file_))?(not_)?(?:contains|matches)(?:_pattern|_phrase)?")


class _Fields(msgspec.Struct):
    type: str = "semantic"
    text: str = ""
    description: str = ""
    pattern: str | None = None
    phrase: str | None = None
    value: str | int | None = None
    path: str = ""


def checks_of(assertions: list[Assertion]) -> list[AnyCheck]:
    return [check for check in map(_check, assertions) if check]


def label_of(assertion: Assertion) -> str:
    if isinstance(assertion, str):
        return assertion
    return str(
        assertion.get("text") or assertion.get("description") or " ".join(map(str, assertion.values()))
    )


def _check(assertion: Assertion) -> AnyCheck | None:
    given = {"text": assertion} if isinstance(assertion, str) else assertion
    fields = msgspec.convert(given, _Fields)
    prose = fields.text or fields.description
    literal = fields.phrase or (None if fields.value is None else str(fields.value))
    if fields.type == "exit_success":
        return None  # a run that did not finish is an error anyway
    if fields.type in ("file_exists", "file_not_exists") and fields.path:
        name = prose or f"{fields.type} {fields.path}"
        return FileExists(name=name, path=project_path(fields.path), exists=fields.type == "file_exists")
    if (kind := _OF_TEXT.fullmatch(fields.type)) and (wanted := fields.pattern or literal):
        return Regex(
            name=prose or f"{fields.type} {wanted}",
            pattern=fields.pattern or re.escape(wanted),
            flags="i",
            match="not_contains" if kind[2] else "contains",
            target=FileTarget(project_path(fields.path)) if kind[1] else "last_message",
        )
    if fields.type != "semantic" and (_is_grader(given) or not prose):
        return msgspec.convert({"name": fields.type} | given, AnyCheck)  # type: ignore[no-any-return]
    if not prose.strip():
        raise ValueError("an assertion has no text")
    return Judged(name=prose, criteria=prose, focus="everything")


def _is_grader(given: dict[str, Any]) -> bool:
    return given["type"] in ("regex", "tool_used", "tool_order", "command", "llm") and "text" not in given
