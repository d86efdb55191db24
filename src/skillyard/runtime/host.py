"""The state of one conversation with skills, and the rules on who may reach what."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from pathlib import Path

from skillyard.errors import SkillyardError, UnusableInput
from skillyard.inventory.library import searchable
from skillyard.runtime import files, invocation
from skillyard.runtime.permissions import Permissions, arguments_of
from skillyard.runtime.processes import Processes, interpreters_of
from skillyard.runtime.skills import Finder, Skill, expanded
from skillyard.runtime.tools import Load, Request, ToolResult
from skillyard.search.ranking import InMemoryIndex
from skillyard.skill.source import SKILL_FILE
from skillyard.util.line_ends import with_lf
from skillyard.util.wording import sendable

_MOST_FILES_NAMED = 100
_READING_TOOLS = ("Read", "Grep", "Glob")
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


class Host:
    def __init__(self, folder: Path, finder: Finder, permissions: Permissions, processes: Processes):
        self.folder = folder
        self.finder = finder
        self.permissions = permissions
        self.processes = processes
        self.loads: list[Load] = []
        self._sent: dict[str, str] = {}
        """The instructions that the model has been given, by skill."""
        self._invoked: set[Path] = set()
        self._indexed: tuple[object, InMemoryIndex] | None = None

    def begin_turn(self, prompt: str) -> str:
        self.permissions.clear()
        self.loads = []
        parts = []
        for skill in invocation.invoked(prompt, self.finder.find()):
            self._invoked.add(skill.folder)
            parts.append(self._activate(skill, invocation.arguments_in(prompt, skill), by_user=True))
        return sendable("\n\n".join([*parts, prompt]))

    def forget(self) -> None:
        self._sent.clear()

    def offered(self) -> list[Skill]:
        """The skills that the model may start."""
        return [skill for skill in self.finder.find().values() if not (skill.disabled or skill.manual_only)]

    def search(self, text: str, limit: int = 5) -> list[Skill]:
        skills = {str(skill.folder / SKILL_FILE): skill for skill in self.offered()}
        documents = [searchable(file, skill._document) for file, skill in skills.items()]
        texts = [(one.key, one.name, one.description, one.body, one.prompts) for one in documents]
        if self._indexed is None or self._indexed[0] != texts:
            self._indexed = texts, InMemoryIndex(documents)
        return [skills[match.key] for match in self._indexed[1].search(text, limit)]

    def reachable(self) -> list[Skill]:
        """The skills whose files the model may read, as of the last search."""
        return [skill for skill in self.finder.known.values() if not self.is_closed(skill)]

    def is_closed(self, skill: Skill | None) -> bool:
        return bool(skill and (skill.disabled or (skill.manual_only and skill.folder not in self._invoked)))

    def activate(self, name: str, arguments: str) -> str:
        skill = self.named(name)
        if skill.manual_only:
            raise UnusableInput(f"Only the user can start {name}. Follow the instructions that you have.")
        return self._activate(skill, arguments, by_user=False)

    def named(self, name: str) -> Skill:
        """To the model, a closed skill looks the same as one that does not exist."""
        skill = self.finder.current(name)
        if skill is None or self.is_closed(skill):
            raise UnusableInput(f"There is no skill named {name!r}.")
        return skill

    def files_of(self, skill: Skill) -> list[str]:
        found = []
        for name in files.names_below(skill.folder):
            with suppress(SkillyardError, OSError):
                if self._file(skill, name) != skill.folder / SKILL_FILE:
                    found.append(name)
        return found

    def read(self, skill: Skill, path: str) -> str:
        file = self._file(skill, path)
        text, name = files.text_of(file), file.relative_to(skill.folder).as_posix()
        self.loads.append(Load(skill.name, None if name == SKILL_FILE else name))
        return text

    def run_script(self, skill: Skill, path: str, arguments: Sequence[str]) -> ToolResult:
        """A script is a `Bash` call to the user and to `allowed-tools`."""
        script = self._file(skill, path)
        interpreters = interpreters_of(script)
        program = [self.processes.program(*interpreters)] if interpreters else []

        def spellings(*places: str) -> list[str]:
            starts = [*([name] for name in interpreters), []]
            return [shlex.join([*start, place, *arguments]) for start in starts for place in places]

        within = script.relative_to(skill.folder).as_posix()
        commands = spellings(script.as_posix())
        by_itself = skill.folder in self.permissions.granting("Bash", spellings(within, f"./{within}"))
        is_granted = by_itself or any(self.permissions.granting("Bash", commands))
        self.clear_command(commands[0], arguments, is_granted=is_granted)
        return self.processes.run([*program, str(script), *arguments])

    def allows(self, tool: str, subject: str) -> bool:
        """Whether a grant covers the call, within the limits that hold for every grant."""
        try:
            if tool == "Bash":
                return self.permissions.allows(tool, subject) and self._stays_inside(arguments_of(subject))
            if tool in _READING_TOOLS or tool in _WRITING_TOOLS:
                return self._allows_file(tool, files.resolved(self.folder, os.path.expanduser(subject)))
        except (UnusableInput, OSError):
            return False
        return self.permissions.allows(tool, subject)

    def clear_command(self, command: str, arguments: Sequence[str], *, is_granted: bool) -> None:
        """Raises unless it may run."""
        if not (self._stays_inside(arguments) and is_granted):
            self.permissions.ask(Request("Bash", command))

    def _stays_inside(self, arguments: Sequence[str]) -> bool:
        """Raises if they name a closed skill's file. This is no sandbox: it sees only the named paths."""
        places = files.named_by(arguments, self.folder)
        for place in places:
            owner = None
            with suppress(OSError):
                owner = self.finder.owner_of(place)
            if self.is_closed(owner):
                raise UnusableInput("This command names a file that is not available.")
        homes = [self.folder, *(skill.folder for skill in self.reachable())]
        return all(any(map(place.is_relative_to, homes)) for place in places)

    def _allows_file(self, tool: str, path: Path) -> bool:
        owner = self.finder.owner_of(path)
        # A new skill, a changed script or a git setting would let a write run anything.
        is_of_a_skill = owner is not None or path.name.upper() == SKILL_FILE.upper()
        if self.is_closed(owner) or (is_of_a_skill and tool in _WRITING_TOOLS):
            return False
        homes = [*(skill.folder for skill in self.reachable()), self.folder]
        if not any(path.is_relative_to(home) and not files.is_hidden(path, home) for home in homes):
            return False
        name = path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
        return self.permissions.allows(tool, name.as_posix())

    def _file(self, skill: Skill, path: str) -> Path:
        file = files.resolved(skill.folder, path)
        if not file.is_relative_to(skill.folder):
            raise UnusableInput(f"{path} is outside the skill {skill.name}.")
        is_open = not files.is_hidden(file, skill.folder) and not self.is_closed(self.finder.owner_of(file))
        if not (is_open and file.is_file()):
            raise UnusableInput(f"The skill {skill.name} has no file {path}.")
        return file

    def _activate(self, skill: Skill, arguments: str, *, by_user: bool) -> str:
        self.loads.append(Load(skill.name, None, by_user, *self.permissions.grant(skill)))
        body = expanded(with_lf(skill._document.body).strip(), skill, arguments)
        lines = [f'<skill name="{escape(skill.name)}" folder="{escape(skill.folder.as_posix())}">', body]
        if names := self.files_of(skill):
            lines += ["", "Files of this skill, for ReadSkillFile and RunSkillScript:"]
            lines += [f"- {name}" for name in names[:_MOST_FILES_NAMED]]
            if len(names) > _MOST_FILES_NAMED:
                lines.append("ListSkillFiles names the rest.")
        text = sendable("\n".join([*lines, "</skill>"]))
        if self._sent.get(skill.name) == text:
            return f"The skill {skill.name} is already loaded. Follow its instructions above."
        self._sent[skill.name] = text
        return text
