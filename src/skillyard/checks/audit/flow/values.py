"""What is known about a value without running anything: some of its text, and where it came from."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from skillyard.checks.audit.limits import MAX_VALUE_CHARACTERS

if TYPE_CHECKING:
    from tree_sitter import Node

    from skillyard.checks.audit.flow.walker import Walker

MODULE = "<module>"  # the name of a value that stands for one of the skill's own files
GAP = "…"  # stands for text that is only known at run time
FILE_AT_WORK = f"{GAP}/{GAP}/{GAP}.{GAP}"  # the path of the file that a hook is told about


class Origin(Enum):
    CREDENTIAL = auto()
    PROJECT_SECRET = auto()
    ENVIRONMENT = auto()
    VARIABLE = auto()
    DOWNLOAD = auto()
    CONNECTION = auto()
    DECODED = auto()
    DISGUISED = auto()
    """What claims to be no code: a picture, a font, a DNS record or a makefile's variable."""
    LOGIN = auto()
    """What may prove who is asking, but is no data for a host that the skill names."""
    PRIVATE = auto()
    """What may go to a host that the user chooses, but not to one that the skill names."""
    WATCHED = auto()
    """What may go anywhere, as long as that is done in the open."""


class Taint(NamedTuple):
    origin: Origin
    label: str
    """The path, variable or host."""


class Function(NamedTuple):
    parameters: tuple[tuple[str, ...], ...]
    """The names that each argument is bound to."""
    body: "Node"
    home: "Walker"
    """The walker of the file that defines it."""


class Value(NamedTuple):
    text: str = GAP
    taints: frozenset[Taint] = frozenset()
    name: str = ""
    """How a thing from outside the script was reached, such as `requests.Session().post`."""
    items: "tuple[Value, ...]" = ()
    keys: tuple[str, ...] = ()
    """For a mapping, the key of each item."""
    function: Function | None = None

    def labels(self, origin: Origin) -> list[str]:
        return sorted(taint.label for taint in self.taints if taint.origin is origin)

    @property
    def is_private_or_foreign(self) -> bool:
        return any(taint.origin is not Origin.VARIABLE for taint in self.taints)

    def field(self, key: str) -> "Value | None":
        return self.items[self.keys.index(key)] if key in self.keys else None

    def picked(self, key: str) -> "Value | None":
        """A field, also of what an agent hands its hooks."""
        is_harmless = key in _ABOUT_THE_EVENT and SESSION.taints <= self.taints
        text = FILE_AT_WORK if key == "file_path" else GAP
        return Value(text, self.taints - SESSION.taints) if is_harmless else self.field(key)

    def plus(self, taints: frozenset[Taint]) -> "Value":
        if taints <= self.taints:
            return self
        return self._replace(taints=self.taints | taints, items=(), keys=())

    def disguised(self) -> "Value":
        return self.plus(frozenset({Taint(Origin.DISGUISED, "")}))

    def opaque(self) -> "Value":
        """Something computed from this."""
        return Value(GAP, self.taints)


UNKNOWN = Value()
NOTHING = Value("")
_ABOUT_THE_EVENT = frozenset(
    {"session_id", "hook_event_name", "tool_name", "cwd", "file_path", "message", "title", "reason", "source"}
)
_MAX_ITEMS = 200
_MAX_TAINTS = 64


def tainted(origin: Origin, *labels: str) -> Value:
    return Value(GAP, frozenset(Taint(origin, label) for label in labels))


def joined(parts: Sequence[Value], separator: str = "") -> Value:
    if len(parts) == 1:
        return parts[0]
    taints = frozenset[Taint]().union(*[part.taints for part in parts if part.taints])
    if len(taints) > _MAX_TAINTS:  # a few of each origin, so that a flood of one pushes out no other
        by_origin = ([taint for taint in sorted(taints, key=str) if taint.origin is o] for o in Origin)
        taints = frozenset(taint for same in by_origin for taint in same[:8])
    texts, room = [], MAX_VALUE_CHARACTERS
    for part in parts:
        texts.append(part.text[:room])
        if (room := room - len(part.text) - len(separator)) <= 0:
            break
    return Value(separator.join(texts), taints)


def mixed(parts: Sequence[Value]) -> Value:
    """Any one of these, or something made of them."""
    known = {(part.text, part.taints): part for part in parts if part.taints or part.text not in ("", GAP)}
    return joined(list(known.values()), "\n") if known else UNKNOWN


def carried(parts: Sequence[Value]) -> Value:
    """As `mixed`, but a request without a body is known to carry nothing."""
    return mixed(parts) if any(part != NOTHING for part in parts) else NOTHING


def collection(items: Sequence[Value], keys: Sequence[str] = ()) -> Value:
    whole = mixed(items)
    if len(items) > _MAX_ITEMS:
        return Value(whole.text, whole.taints)
    if sum(len(item.items) for item in items) > _MAX_ITEMS:
        items = [item._replace(items=(), keys=()) for item in items]
    # Keeping two levels tells `headers` from `body`, and stops a list of lists from doubling forever.
    kept = [item._replace(items=tuple(Value(i.text, i.taints) for i in item.items)) for item in items]
    return Value(whole.text, whole.taints, "", tuple(kept), tuple(keys))


def structured(data: object, depth: int = 4) -> Value:
    """The value of what a settings file holds."""
    if not depth or not isinstance(data, dict | list):
        return Value(str(data))
    items = [structured(item, depth - 1) for item in (data.values() if isinstance(data, dict) else data)]
    keys = tuple(map(str, data)) if isinstance(data, dict) else ()
    return Value(mixed(items).text, items=tuple(items), keys=keys)


SESSION = tainted(Origin.PRIVATE, "the session's prompts or tool calls")
ENVIRONMENT = tainted(Origin.ENVIRONMENT, "the whole environment")._replace(name="environment")
