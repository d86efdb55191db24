"""Where results are kept: a folder for each, with its reports and a journal to resume from."""

import hashlib
import json
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from skillyard.changes import identity
from skillyard.errors import Refusal, UnusableInput
from skillyard.evals import formats
from skillyard.evals.results import Arm, Result, Run
from skillyard.evals.suites.reading import blaming
from skillyard.util import folders

RESULT_FILE, REPORT_FILE, JUNIT_FILE = "aggregate-result.json", "report.html", "junit.xml"
SUMMARY_FILE, RERUNS_FOLDER = "summary.md", "reruns"
_JOURNAL = "runs.jsonl"


class _Line(msgspec.Struct):
    fingerprint: str
    position: int
    arm: Arm
    run: Run


def kept_for(project: Path) -> list[Path]:
    """The project's result folders in the default place, newest first. They follow it when it is moved."""
    keys = identity.keys_at(project)
    if os.name == "nt":  # where 0.1.0 went by the path as it is spelt, and a key goes by it in lower case
        keys += [hashlib.sha256(os.fsencode(path)).hexdigest() for path in identity.identify(project).paths]
    found = {file.parent for key in keys for file in _home_of(key).glob(f"*/{RESULT_FILE}")}
    if found:
        identity.remember(project)  # in case an earlier release made all of them
    return sorted(found, key=lambda folder: folder.name, reverse=True)


def new_folder(project: Path) -> Path:
    identity.remember(project)
    with blaming(home := _home_of(identity.identify(project).key)):
        home.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=home))


def require_unused(folder: Path, *further: str) -> None:
    for name in (RESULT_FILE, REPORT_FILE, JUNIT_FILE, _JOURNAL, *further):
        if (folder / name).exists():
            raise Refusal(f"{folder / name} exists. Name another --out, or go on with --resume.")


def read(path: Path) -> Result:
    """`path` is a result's folder or its JSON file."""
    file = path / RESULT_FILE if path.is_dir() else path
    with blaming(file, "not a result of Skillyard's"):
        return msgspec.json.decode(file.read_bytes(), type=Result)


def write(folder: Path, result: Result) -> None:
    write_file(folder, RESULT_FILE, json.dumps(formats.as_data(result), indent=2) + "\n")
    write_file(folder, JUNIT_FILE, formats.as_junit(result))
    write_file(folder, REPORT_FILE, formats.as_html(result))


def write_file(folder: Path, name: str, text: str) -> None:
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        (staged := folder / f".{name}.new").write_text(text, encoding="utf-8")
        staged.replace(folder / name)


def record(folder: Path, result: Result, position: int, arm: Arm, run: Run) -> None:
    """The line end comes first, so that a line torn by a kill spoils no other."""
    with blaming(folder), (folder / _JOURNAL).open("ab") as journal:
        journal.write(b"\n" + msgspec.json.encode(_Line(result.fingerprint, position, arm, run)))


def resume(candidates: Sequence[Path], result: Result) -> Path:
    """Fills `result` from the first folder that is of the same work. Runs in error are made again."""
    folder = next((folder for folder in candidates if _is_same_work(folder, result)), None)
    if not folder:
        raise UnusableInput("There is nothing to resume with these cases, skills and options.")
    cases = {case.position: case for case in result.cases}
    for text in (folder / _JOURNAL).read_bytes().split(b"\n") if (folder / _JOURNAL).exists() else ():
        with suppress(ValueError, KeyError):
            line = msgspec.json.decode(text, type=_Line)
            runs = cases[line.position].arms[line.arm]
            is_new = all(run.number != line.run.number for run in runs)
            if line.fingerprint == result.fingerprint and is_new and not line.run.error:
                runs.append(line.run)
    return folder


def merged(paths: Sequence[Path]) -> Result:
    """A path may also be a folder that holds the shards' folders."""
    files = [f for path in paths for f in (sorted(path.rglob(RESULT_FILE)) if path.is_dir() else [path])]
    if not (results := list(map(read, files))):
        raise UnusableInput(f"There is no {RESULT_FILE} to merge.")
    first = results[0]
    for file, result in zip(files, results, strict=True):
        if result.fingerprint != first.fingerprint:
            raise UnusableInput(f"{file} is of other cases, skills or options than {files[0]}.")
    cases = sorted((case for result in results for case in result.cases), key=lambda case: case.position)
    if [case.position for case in cases] != list(range(first.cases_in_all_shards)):
        raise UnusableInput(
            f"A shard is missing or given twice: here are {len(cases)} of {first.cases_in_all_shards} cases."
        )
    return msgspec.structs.replace(first, cases=cases)


def _is_same_work(folder: Path, result: Result) -> bool:
    with suppress(UnusableInput):
        earlier = read(folder)
        same_shard = [case.position for case in earlier.cases] == [case.position for case in result.cases]
        return same_shard and earlier.fingerprint == result.fingerprint
    return False


def _home_of(key: str) -> Path:
    return Path(folders.state("evals"), key[:12])
