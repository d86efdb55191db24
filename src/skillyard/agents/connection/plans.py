"""The changes that `connect` and `disconnect` make."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.connection import backups, connected, entries, health
from skillyard.agents.connection.backups import Backup
from skillyard.agents.connection.entries import Edit, SettingsEntry
from skillyard.agents.editing.draft import SettingsDraft, saved, step
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Default, OwnFile, Programs, Registration
from skillyard.changes.places import is_writable, missing_folders
from skillyard.changes.plan import Change, Step
from skillyard.errors import Refusal, UnusableInput
from skillyard.util.wording import joined


@dataclass
class ConnectionPlan:
    summary: str
    programs: Programs
    agents: list[Agent] = field(default_factory=list)
    """Those that the project gains or loses."""
    edits: list[tuple[Agent, Path, Edit]] = field(default_factory=list)
    """What to show. A diff would show the lines around too, and settings files hold secrets."""
    steps: list[Step] = field(default_factory=list)
    tidy: list[Path] = field(default_factory=list)
    left_out: list[tuple[Agent, UnusableInput]] = field(default_factory=list)

    @property
    def change(self) -> Change:
        return Change(self.summary, self.steps, tidy=sorted(self.tidy, reverse=True))

    @property
    def is_idle(self) -> bool:
        return all(one.before == one.after for one in self.steps)


def as_far_as_possible(
    planner: Callable[[Sequence[Agent]], ConnectionPlan], agents: Sequence[Agent]
) -> ConnectionPlan:
    """The plan for the agents whose settings can be changed. Raises if that leaves none."""
    able, left_out = [], []
    for agent in agents:
        try:
            _check_writable(planner([agent]))
        except UnusableInput as error:
            left_out.append((agent, error))
        else:
            able.append(agent)
    if not able:
        causes = dict.fromkeys(str(error) for _, error in left_out)
        raise UnusableInput(" ".join(causes))
    return replace(planner(able), left_out=left_out)


def _check_writable(plan: ConnectionPlan) -> None:
    for one in plan.steps:
        if one.before != one.after and not is_writable(one.path):
            raise UnusableInput(f"Cannot write {one.path}. Make it and its folder writable, and try again.")


def connecting(
    root: Path, environment: AgentEnvironment, agents: Sequence[Agent], programs: Programs
) -> ConnectionPlan:
    plan = ConnectionPlan(f"connect {joined([agent.id for agent in agents])}", programs)
    before = saved(Path(connected.file()))
    projects = connected.parse(before or b"")
    _drop_left_behind(projects, root, agents)
    plan.agents = [agent for agent in agents if agent.id not in projects.get(str(root), [])]
    projects[str(root)] = sorted([*projects.get(str(root), []), *(agent.id for agent in plan.agents)])
    for agent in agents:
        registration = agent.hooking.registration(environment, programs)
        for path, wanted in _by_file(_entries_of(registration)).items():
            _register(plan, agent, path, wanted)
        for own in registration.files:
            _write_own(plan, agent, own)
    plan.steps.append(_remembering(before, projects))
    return plan


def joining_team(root: Path, agents: Sequence[Agent], programs: Programs, url: str) -> ConnectionPlan:
    """The entries are all the record there is, since a clone may come with them."""
    plan = ConnectionPlan(f"connect {joined([agent.id for agent in agents])} to {url}", programs)
    for agent in agents:
        for path, wanted in _by_file([agent.hooking.team_entry(root).server(url)]).items():
            if not _is_own(path, root):
                raise Refusal(
                    f"{path} leads out of the project, so other projects could get the team's server too. "
                    "Replace the link with a copy."
                )
            _register(plan, agent, path, wanted)
    plan.agents = [agent for agent in agents if any(one is agent and e.value for one, _, e in plan.edits)]
    # Like the project's other files, and unlike the user's settings, these are not private.
    plan.steps = [replace(one, modes={}) if one.path.is_relative_to(root) else one for one in plan.steps]
    return plan


def disconnecting(
    root: Path, environment: AgentEnvironment, agents: Sequence[Agent], programs: Programs
) -> ConnectionPlan:
    """An agent's registration serves all projects, so it goes with the last of them."""
    before = saved(Path(connected.file()))
    projects = connected.parse(before or b"")
    here = projects.pop(str(root), [])
    _drop_left_behind(projects, root, agents)
    main = connected.in_main_checkout(str(root))
    if any(agent.id in projects.get(main, ()) for agent in agents) and not here:
        raise Refusal(f"This git worktree is connected through {main}. Run `skillyard disconnect` there.")
    leaving = [agent for agent in agents if agent.id in here]
    plan = ConnectionPlan(
        f"disconnect {joined([agent.id for agent in leaving or agents])}", programs, leaving
    )
    projects[str(root)] = [name for name in here if all(name != agent.id for agent in agents)]
    in_use = {name for folder, names in projects.items() if os.path.isdir(folder) for name in names}
    for agent in (agent for agent in agents if agent.id not in in_use):
        registration = agent.hooking.registration(environment, programs)
        for path, wanted in _by_file(_entries_of(registration), strict=agent in leaving).items():
            _unregister(plan, agent, path, wanted)
        for own in registration.files:
            _remove_own(plan, agent, own)
    for agent in agents:
        _leave_team(plan, agent, root)
    plan.steps.append(_remembering(before, projects))
    return plan


def _drop_left_behind(projects: dict[str, list[str]], root: Path, agents: Sequence[Agent]) -> None:
    for path, agent_ids in health.left_behind(root).items():
        projects[path] = [name for name in agent_ids if all(name != agent.id for agent in agents)]


def _leave_team(plan: ConnectionPlan, agent: Agent, root: Path) -> None:
    server = agent.hooking.team_entry(root).server()
    path = server.file.path
    if server.file.get(dict, server.table, server.name) and _is_own(path, root):
        _unregister(plan, agent, path, [server])
        if agent not in plan.agents and any(place == path for _, place, _ in plan.edits):
            plan.agents = [*plan.agents, agent]


def _is_own(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root)


def _entries_of(registration: Registration) -> list[SettingsEntry]:
    return [*registration.hooks, registration.server, *registration.defaults]


def _by_file(wanted: list[SettingsEntry], *, strict: bool = True) -> dict[Path, list[SettingsEntry]]:
    """A file that the agent cannot read is refused, or if not `strict` passed over."""
    files: dict[Path, list[SettingsEntry]] = {}
    for entry in wanted:
        if not (problem := entry.file.problem):
            files.setdefault(entry.file.path, []).append(entry)
        elif strict:
            place = f"{entry.file.path}:{problem.line}" if problem.line else entry.file.path
            raise UnusableInput(f"{place}: {problem.text}. It is unchanged; {problem.fix} and try again.")
    return files


def _register(plan: ConnectionPlan, agent: Agent, path: Path, wanted: list[SettingsEntry]) -> None:
    before = saved(path)
    draft = SettingsDraft(path, before or b"")
    plan.edits += ((agent, path, edit) for edit in entries.add(draft, wanted))
    if draft.content != (before or b""):
        _record(plan, path, before, draft.content, _restored(path, before, wanted)[0])


def _unregister(plan: ConnectionPlan, agent: Agent, path: Path, wanted: list[SettingsEntry]) -> None:
    before = saved(path)
    after, edits = _restored(path, before, wanted)
    plan.edits += ((agent, path, edit) for edit in edits)
    _forget(plan, path, before, after)


def _restored(
    path: Path, content: bytes | None, ours: list[SettingsEntry]
) -> tuple[bytes | None, list[Edit]]:
    """The file without our entries."""
    backup, draft = backups.load(path), SettingsDraft(path, content or b"")
    original = SettingsDraft(path, backup.original or b"")
    if not backup.written:  # then a setting that equals our default is the user's own
        ours = [entry for entry in ours if not isinstance(entry, Default)]
    edits = entries.remove(draft, ours, original)
    if backup.is_intact(content):
        return backup.original, edits
    return draft.content if edits else content, edits


def _write_own(plan: ConnectionPlan, agent: Agent, own: OwnFile) -> None:
    before, after = saved(own.path), own.text.encode()
    if before != after:
        if before is not None and not backups.load(own.path).is_intact(before):
            raise Refusal(f"{own.path} is not as Skillyard wrote it. Move it away, and connect again.")
        plan.edits.append(
            (agent, own.path, Edit("add" if before is None else "update", "the whole file", own.text))
        )
        _record(plan, own.path, before, after, None)


def _remove_own(plan: ConnectionPlan, agent: Agent, own: OwnFile) -> None:
    if (before := saved(own.path)) is not None:
        is_ours = before == own.text.encode() or backups.load(own.path).is_intact(before)
        plan.edits.append((agent, own.path, Edit("remove" if is_ours else "keep", "the whole file")))
        _forget(plan, own.path, before, None if is_ours else before)


def _record(
    plan: ConnectionPlan, path: Path, before: bytes | None, after: bytes, original: bytes | None
) -> None:
    made = backups.load(path).made or tuple(map(str, missing_folders(path.parent)))
    backup = Backup(original, backups.digest(after), made, str(plan.programs.hook))
    plan.steps += step(path, before, after), backups.keeping(path, backup)


def _forget(plan: ConnectionPlan, path: Path, before: bytes | None, after: bytes | None) -> None:
    plan.tidy += map(Path, backups.load(path).made)
    plan.steps += step(path, before, after), backups.keeping(path, None)


def _remembering(before: bytes | None, projects: dict[str, list[str]]) -> Step:
    kept = {folder: names for folder, names in sorted(projects.items()) if names}
    return step(Path(connected.file()), before, f"{json.dumps(kept, indent=2)}\n".encode() if kept else None)
