"""The face of the runtime, for people who build their own agent."""

import copy
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from skillyard.errors import UnusableInput
from skillyard.inventory.library import Folder
from skillyard.runtime.awaiting import Worker
from skillyard.runtime.catalog import DEFAULT_BUDGET, Catalog, estimate_tokens, render
from skillyard.runtime.host import Host
from skillyard.runtime.permissions import Permissions
from skillyard.runtime.processes import Processes
from skillyard.runtime.skill_tools import offered_tools, skill_tools
from skillyard.runtime.skills import Finder, Skill
from skillyard.runtime.tools import Arguments, Load, Request, Tool, ToolResult, call_among
from skillyard.util.wording import joined


class Runtime:
    """Skills for a conversation, and through `conversation()` for many. It follows the files as they change.

    Use each conversation from one thread at a time, or through its async methods.
    """

    def __init__(
        self,
        folders: Folder | Iterable[Folder],
        *,
        cwd: Folder = ".",
        disabled: str | Iterable[str] = (),
        approve: Callable[[Request], bool | Awaitable[bool]] | None = None,
        budget: int = DEFAULT_BUDGET,
        count_tokens: Callable[[str], int] = estimate_tokens,
        script_timeout: float = 120,
        env: Mapping[str, str] | None = None,
    ):
        """`folders` are searched at any depth, and the earlier one wins a name. Scripts run in `cwd`.

        `approve` is asked about each command that no skill grants; only True approves.
        `budget` limits the catalog's tokens. `env` replaces this process's environment for scripts.
        Raises UnusableInput if a folder does not exist, or no skill has a name in `disabled`.
        """
        if budget < 0:
            raise UnusableInput("The catalog's budget cannot be negative.")
        tops = [folders] if isinstance(folders, str | os.PathLike) else folders
        finder = Finder(list(map(_folder, tops)), [disabled] if isinstance(disabled, str) else disabled)
        finder.find()
        if finder.unmatched:
            raise UnusableInput(f"Cannot disable {joined(sorted(finder.unmatched))}: no such skill.")
        working = _folder(cwd).resolve()
        self._new_processes = partial(Processes, working, os.environ if env is None else env, script_timeout)
        self._approve = approve
        self._budget = budget
        self._count_tokens = count_tokens
        self._begin(working, finder)

    def _begin(self, folder: Path, finder: Finder) -> None:
        """All that belongs to one conversation."""
        self._worker = Worker()
        approve = partial(self._worker.ask, self._approve) if self._approve else None
        self._host = Host(folder, finder, Permissions(approve), self._new_processes())
        self._tools_of_turn: Callable[[], list[Tool]] | None = None

    def conversation(self) -> "Runtime":
        """The same skills and settings, with grants and a history of its own. Any thread may ask for one."""
        other = copy.copy(self)
        other._begin(self._host.folder, self._host.finder.another())
        return other

    @property
    def skills(self) -> list[Skill]:
        """All that were found, including those that the model is not shown."""
        return list(self._host.finder.find().values())

    @property
    def warnings(self) -> list[str]:
        """For the user: the skills that could not be loaded, and what did not fit the budget."""
        overflow = self.catalog().warning
        return [*self._host.finder.warnings, *filter(None, [overflow])]

    @property
    def loads(self) -> list[Load]:
        """The skills and files that this turn has loaded, in order."""
        return list(self._host.loads)

    def catalog(self) -> Catalog:
        """The skills that the model may start, within the budget."""
        descriptions = {skill.name: skill.description for skill in self._host.offered()}
        return render(descriptions, self._budget, self._count_tokens)

    def begin_turn(self, prompt: str) -> str:
        """Ends the last turn's grants. Returns the message to send: the skills it invokes, then the prompt.

        Pass only what the user typed. Raises Refusal if that invokes a disabled or model-only skill,
        and UnusableInput if a `::name` fits no skill, or several.
        """
        self._tools_of_turn = cache(self._current_tools)
        return self._host.begin_turn(prompt)

    def openai_tools(self) -> list[Any]:
        """The `tools` of a Chat Completions request."""
        return [tool.for_openai() for tool in self._tools()]

    def responses_tools(self) -> list[Any]:
        """The `tools` of a request to OpenAI's Responses API."""
        return [tool.for_responses() for tool in self._tools()]

    def anthropic_tools(self) -> list[Any]:
        """The `tools` of a Messages request."""
        return [tool.for_anthropic() for tool in self._tools()]

    def call(self, tool: str, arguments: Arguments) -> ToolResult:
        """Answers a model's tool call, with arguments as JSON or parsed. A bad call gives an error result."""
        return call_among(skill_tools(self._host), tool, arguments)

    async def abegin_turn(self, prompt: str) -> str:
        """`begin_turn`, without blocking the event loop."""
        return await self._worker.run(self.begin_turn, prompt)

    async def acall(self, tool: str, arguments: Arguments) -> ToolResult:
        """`call`, without blocking the event loop. Calls that overlap take turns. `approve` may be async."""
        return await self._worker.run(self.call, tool, arguments)

    def allows(self, tool: str, subject: str = "") -> bool:
        """Whether a skill of this turn grants a call of your own tool, such as `("Bash", "git status")`."""
        return self._host.allows(tool, subject)

    def forget(self) -> None:
        """Call this after dropping earlier messages, so that skills are sent in full again."""
        self._host.forget()

    def search(self, text: str, limit: int = 5) -> list[Skill]:
        """The skills that the model may start, best first."""
        return self._host.search(text, limit)

    def activate(self, name: str, arguments: str = "") -> str:
        """A skill's instructions. Like the next three, this has the model's rights, and raises past them."""
        return self._host.activate(name, arguments)

    def list_files(self, name: str) -> list[str]:
        """A skill's files other than SKILL.md, relative to its folder."""
        return self._host.files_of(self._host.named(name))

    def read_file(self, name: str, path: str) -> str:
        """The whole text of a skill's file."""
        return self._host.read(self._host.named(name), path)

    def run_script(self, name: str, path: str, arguments: Sequence[str] = ()) -> ToolResult:
        """Runs a skill's script. Raises Refusal unless that is granted or approved."""
        return self._host.run_script(self._host.named(name), path, arguments)

    def _tools(self) -> list[Tool]:
        """Providers bind the model's reasoning to this list, so it stays as it is within a turn."""
        return self._tools_of_turn() if self._tools_of_turn else self._current_tools()

    def _current_tools(self) -> list[Tool]:
        return offered_tools(self._host, self.catalog())


def _folder(folder: Folder) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(folder)))
    if not os.path.isdir(path):
        raise UnusableInput(f"{path} is not a folder.")
    return path
