"""From a folder of skills to the change that writes them out, or to every reason why not."""

import hashlib
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.packaging import encoded
from skillyard.agents.settings import read_json
from skillyard.authoring.packing import in_place, obstacles, output
from skillyard.authoring.packing.gathering import Part, Skill, part_at, side_by_side, skills_in
from skillyard.authoring.packing.obstacles import Obstacles
from skillyard.authoring.packing.options import Extras, Form, Order
from skillyard.authoring.packing.output import zipped
from skillyard.authoring.packing.plugin import PLUGIN_AGENTS, unknown_in_hooks
from skillyard.authoring.packing.releases import Release
from skillyard.changes.content import File
from skillyard.changes.plan import Change
from skillyard.errors import UnusableInput
from skillyard.inventory.items import PACK_RECORD
from skillyard.inventory.naming import check_name, is_portable, portable
from skillyard.inventory.project import Project
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.source import SKILL_FILE
from skillyard.sources.kinds.index import SCHEMA
from skillyard.util.wording import joined, short_path

_SITE_FOLDER = ".well-known/agent-skills"
_MOST_FILES_FOR_NPM_TOOL = 1000


@dataclass(frozen=True)
class Packed:
    name: str
    place: Path
    skills: list[str]
    change: Change
    warnings: list[Finding]
    ignored: list[Path]
    """What was left out because git ignores it."""
    kept: list[str]
    """The options that were taken over from the last time."""


def pack(order: Order) -> Packed:
    """Writes nothing. Raises Obstacles, with all of them at once."""
    out = Path(os.path.realpath(order.out))
    is_plugin = order.form is Form.PLUGIN
    is_in_place = is_plugin and order.folder.resolve() in (out, out / in_place.SKILLS)
    folder = out if is_in_place else order.folder.resolve()
    if is_in_place and (os.path.lexists(out / PACK_RECORD) or not os.path.isdir(out / in_place.SKILLS)):
        raise UnusableInput(
            f"To become a plugin where it is, {short_path(out)} must have your own skills in `skills`. "
            "Name another --out."
        )
    project = Project.around(folder)
    skills, ignored = skills_in(folder, project, in_place.SKILLS if is_in_place else "")
    if order.form is Form.WELL_KNOWN:
        skills = [
            replace(skill, folder_name=skill.name) if is_portable(skill.name) else skill for skill in skills
        ]
    release = Release.plan(order, out, is_in_place) if is_plugin else None
    extras = release.extras if release else Extras(name=order.extras.name or order.configured.name)
    name = extras.name or portable(skills[0].name if len(skills) == 1 else project.root.name) or "skills"
    check_name(name, order.form)
    beside = in_place.other_parts(out) if is_in_place else []
    parts = [*skills, *map(part_at, (*extras.settings, *extras.pictures, *extras.include)), *beside]
    place = out if is_in_place else _place(out, order.form, name, parts)

    findings = obstacles.lint_findings(skills, project)
    findings += unknown_in_hooks(extras.hooks_file) if extras.hooks_file else ()
    findings += in_place.too_deep(skills, out) if is_in_place else ()
    findings += _lost_by_npm_tool(skills) if order.form is Form.WELL_KNOWN else ()
    if reasons := [
        *(fault for part in parts for fault in part.faults),
        *(obstacles.as_reason(finding) for finding in findings if finding.severity.fails),
        *obstacles.of_names(skills, order.form),
        *(() if is_in_place else obstacles.left_behind(skills)),
        *obstacles.secrets(parts, order.harmless),
    ]:
        raise Obstacles(reasons)

    summary = f"pack {name} as {order.form}"
    if release:
        change = release.change(summary, name, skills, beside)
    elif order.form is Form.ZIP:
        change = output.to_file(summary, place, zipped(side_by_side(skills)))
    else:
        change = output.to_folder(summary, place, _site_files(skills), output.Record())
    ignored += (path for part in parts for path in part.ignored)
    kept = release.kept if release else []
    return Packed(name, place, [skill.name for skill in skills], change, findings, sorted(ignored), kept)


def _lost_by_npm_tool(skills: Sequence[Skill]) -> Iterator[Finding]:
    for skill in skills:
        place = Place(skill.place / SKILL_FILE)
        if len(skill.files) > _MOST_FILES_FOR_NPM_TOOL:
            message = (
                f"the npm tool `skills` leaves out a skill of over {_MOST_FILES_FOR_NPM_TOOL:,} files, "
                f"and this has {len(skill.files):,}"
            )
            yield Finding("too-many-files", Severity.WARNING, place, message, "split it, or ship fewer")
        if programs := [name for name, file in skill.files.items() if file.executable]:
            message = f"the npm tool `skills` installs {joined(programs, 3)} without the run bit"
            fix = "have the skill start scripts through their interpreter, as in `sh scripts/run.sh`"
            yield Finding("run-bit", Severity.WARNING, place, message, fix)


def _place(out: Path, form: Form, name: str, parts: Sequence[Part]) -> Path:
    if form is Form.WELL_KNOWN:
        out /= _SITE_FOLDER
    elif form is Form.ZIP and out.suffix.lower() not in (".zip", ".skill"):
        out /= f"{name}.zip"
    for part in parts:
        source = part.place.resolve()
        if source.is_relative_to(out) or out.is_relative_to(source):
            raise UnusableInput(
                f"The output would mix with {short_path(source)}, which is being packed. "
                "Name an --out that neither holds it nor lies in it."
            )
    return out


def install_commands(order: Order, packed: Packed) -> list[str]:
    if order.form is Form.WELL_KNOWN:
        return [f"skillyard add https://YOUR-SITE --all  # once it serves {shlex.quote(str(order.out))}"]
    # A bare `a/b` would be taken for a repository.
    place = os.path.join(".", short_path(packed.place).removesuffix("."))
    agents = PLUGIN_AGENTS if order.form is Form.PLUGIN else ()
    commands = [
        words
        for agent in agents
        for words in agent.packaging.install_commands(packed.name, place, _marketplace(agent, packed))
    ]
    return list(map(shlex.join, [*commands, ["skillyard", "add", place, "--all"]]))


def _marketplace(agent: Agent, packed: Packed) -> str:
    """One that the author wrote keeps its name."""
    file = agent.paths.marketplace
    return (file and read_json(packed.place / file).get(str, "name")) or packed.name


def _site_files(skills: Sequence[Skill]) -> dict[str, File]:
    """The contents of _SITE_FOLDER."""
    files, entries = {}, []
    for skill in skills:
        if skill.files == {SKILL_FILE: File(skill.files[SKILL_FILE].data)}:
            kind, url, data = "skill-md", f"{skill.name}/{SKILL_FILE}", skill.files[SKILL_FILE].data
        else:
            kind, url, data = "archive", f"{skill.name}.zip", zipped(skill.files)
        files[url] = File(data)
        digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        entries.append(
            {"name": skill.name, "description": skill.description, "type": kind, "url": url, "digest": digest}
        )
    return {**files, "index.json": File(encoded({"$schema": SCHEMA, "skills": entries}))}
