"""The files that a run is given: a skill without its suite, and fixtures."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePosixPath

from skillyard.changes.content import File
from skillyard.evals.case import Case, Subject
from skillyard.evals.suites.finder import reader_of
from skillyard.evals.suites.reading import blaming, inside
from skillyard.inventory.project import root_of
from skillyard.skill.disk import read_limited
from skillyard.skill.document import Document
from skillyard.skill.source import SKILL_FILE, SUITE_FOLDER, SkillSource
from skillyard.util.walking import is_never_copied
from skillyard.util.wording import short_path

Files = dict[str, File]
"""By relative POSIX path."""

_MOST_BYTES = 256 << 20
_MOST_FILES = 20_000


def skill_files(subject: Subject, suites: Collection[Path]) -> Files:
    """`suites` are the files that cases were read from, whatever their names."""
    folder = subject.folder
    return _files(folder, root_of(folder), lambda path: holds_answers(path, folder, suites))


def fixture_files(case: Case) -> Files:
    files: Files = {}
    for fixture in case.fixtures:
        if isinstance(fixture.source, str):
            files[fixture.place] = File(fixture.source.encode())
        elif fixture.source.is_dir():
            found = _files(fixture.source, fixture.source, lambda path: path == case.file)
            files |= {str(PurePosixPath(fixture.place, name)): file for name, file in found.items()}
        else:
            with blaming(case.file, f"{case.name} needs {short_path(fixture.source)}"):
                files[fixture.place] = _file(fixture.source)
    return files


def document_in(files: Files) -> Document:
    return Document.parse(SkillSource("skill", files[SKILL_FILE].data))


def write(folder: Path, files: Files) -> None:
    for name, file in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.data)
        if file.executable:
            path.chmod(0o755)


def holds_answers(path: Path, skill: Path, suites: Collection[Path]) -> bool:
    is_workspace = path.name == f"{skill.name}-workspace"  # where other tools keep their results
    is_suite_folder = path == skill / SUITE_FOLDER or any(path == s.parent != skill for s in suites)
    return is_workspace or is_suite_folder or path in suites or bool(reader_of(path))


def _files(folder: Path, top: Path, leave_out: Callable[[Path], bool]) -> Files:
    files, size = Files(), 0
    with blaming(folder):
        for name, path in _walk(folder, top, leave_out, (folder,)):
            files[name] = _file(path)
            size += len(files[name].data)
            if size > _MOST_BYTES or len(files) > _MOST_FILES:
                raise ValueError(f"it holds more than {_MOST_FILES:,} files or {_MOST_BYTES >> 20} MiB")
    return files


def _walk(
    folder: Path, top: Path, leave_out: Callable[[Path], bool], above: tuple[Path, ...]
) -> Iterator[tuple[str, Path]]:
    """Links are replaced by what they lead to, so that no run can reach or change an original."""
    for child in sorted(folder.iterdir()):
        if is_never_copied(child.name) or leave_out(child):
            continue
        path = inside(top, folder, child.name)
        if path != child:
            way = [step for step in (path, *path.parents) if not above[0].is_relative_to(step)]
            if any(step.name.startswith(".") or leave_out(step) for step in way):
                raise ValueError(f"`{child.name}` is a link to hidden files or to a suite")
            if any(earlier.is_relative_to(path) for earlier in above):
                raise ValueError(f"`{child.name}` is a link to a folder above it")
        if path.is_dir():
            below = _walk(path, top, leave_out, (*above, path))
            yield from ((f"{child.name}/{name}", file) for name, file in below)
        else:
            yield child.name, path


def _file(path: Path) -> File:
    return File(read_limited(path, _MOST_BYTES), bool(path.stat().st_mode & 0o100))
