"""What the readers share: files as data, errors with their place, and paths that stay in the suite."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from skillyard.errors import UnusableInput
from skillyard.evals.case import Fixture, Subject
from skillyard.skill import yamltree
from skillyard.skill.disk import read_limited
from skillyard.skill.limits import PastLimit
from skillyard.skill.saved import decode
from skillyard.skill.source import SUITE_FOLDER
from skillyard.util.line_ends import with_lf
from skillyard.util.wording import short_path


@dataclass(frozen=True)
class Surroundings:
    """The skills that a suite may be about."""

    skills: Sequence[Subject]

    def around(self, file: Path) -> Subject | None:
        inside = [skill for skill in self.skills if file.is_relative_to(skill.folder)]
        return max(inside, key=lambda skill: len(skill.folder.parts), default=None)

    def named(self, name: str, near: Path) -> Subject | None:
        namesakes = [skill for skill in self.skills if skill.answers_to(name)]
        return max(
            namesakes,
            key=lambda skill: len(set(skill.folder.parents) & set(near.parents)),
            default=None,
        )

    def subject_of(self, file: Path, name: str | None = None) -> tuple[str, tuple[Subject, ...]]:
        """The skill that holds a suite, or else the one that it or one of its folders is named for."""
        names = [name] if name else [folder.name for folder in file.parents[:3]]
        found = self.around(file) or next(filter(None, (self.named(name, file) for name in names)), None)
        return (found.name, (found,)) if found else (name or suite_top(file).name, ())


def suite_top(file: Path) -> Path:
    """The folder that a suite's paths may not leave."""
    return file.parents[1] if file.parent.name == SUITE_FOLDER else file.parent


@contextmanager
def blaming(file: Path, place: str = "") -> Iterator[None]:
    """Turns a fault in a suite's content, which is any ValueError, into a message."""
    try:
        yield
    except (ValueError, PastLimit, RecursionError, OSError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        cause = getattr(error, "strerror", None) or cause.replace("`$.", "`")
        raise UnusableInput(": ".join(filter(None, (short_path(file), place, cause)))) from None


def text_of(file: Path) -> str:
    with blaming(file):
        saved = decode(read_limited(file))
        if saved.mark is None and saved.mistake:
            raise ValueError(f"{saved.mistake.cause}; save it as UTF-8")
    return with_lf(saved.text)


def json_of(file: Path) -> Any:
    with blaming(file):
        try:
            data = json.loads(text_of(file))
        except json.JSONDecodeError as error:
            raise _fault_at(file, error.doc, error.pos, f"not valid JSON: {_mistake(error)}") from None
        json.dumps(data, ensure_ascii=False).encode()  # half a surrogate pair can be sent nowhere
        return data


def yaml_of(file: Path, text: str) -> Any:
    with blaming(file):
        try:
            return _plain(yamltree.parse(text))
        except yamltree.YamlError as error:
            raise _fault_at(file, text, error.offset, f"not valid YAML: {error.problem}") from None


def inside(top: Path, folder: Path, written: str) -> Path:
    """Where a path that is written relative to `folder` leads. Raises ValueError if it leaves `top`."""
    path = Path(os.path.realpath(folder / written.replace("\\", "/")))
    if PureWindowsPath(written).anchor or not path.is_relative_to(top):
        raise ValueError(f"`{written}` leads out of {short_path(top)}")
    return path


def project_path(written: str) -> str:
    """Raises ValueError unless it stays within the throwaway project."""
    path = PureWindowsPath(written)
    if path.anchor or ".." in path.parts or "\0" in written:
        raise ValueError(f"`{written}` leads out of the project")
    return path.as_posix()


def fixture(file: Path, written: str, place: str | None = None) -> Fixture:
    """Authors write these from the skill's folder as well as from the suite's."""
    top = suite_top(file)
    beside = inside(top, file.parent, written)
    source = beside if beside.exists() else inside(top, top, written)
    return Fixture(project_path(place or written.removeprefix("../")), source)


def _mistake(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not (before or rest):
        return "the file is empty"
    if before.endswith(",") and rest.startswith(("]", "}")):
        return "a trailing comma is not allowed"
    if rest.startswith(("//", "/*", "#")):
        return "a comment is not allowed"
    return "remove the code fence around it" if rest.startswith("```") else error.msg


def _fault_at(file: Path, text: str, offset: int, cause: str) -> UnusableInput:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return UnusableInput(f"{short_path(file)}:{line}:{column}: {cause}")


def _plain(node: yamltree.YamlNode | None) -> Any:
    if isinstance(node, yamltree.Mapping):
        return {str(_plain(key)): _plain(value) for key, value in node.pairs}
    if isinstance(node, yamltree.Sequence):
        return [_plain(item) for item in node.items]
    return node.value if node else None
