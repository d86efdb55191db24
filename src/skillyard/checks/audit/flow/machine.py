"""The core that all languages share: sources, sinks, and the files that carry a value between them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow.values import (
    GAP,
    NOTHING,
    UNKNOWN,
    Origin,
    Taint,
    Value,
    joined,
    mixed,
    tainted,
)
from skillyard.checks.audit.limits import MAX_LAYERS
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import Span, as_bytes
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.limits import PastLimit

_PATH_CHARACTERS_PER_STEP = 4
ENVIRONMENT = tainted(Origin.ENVIRONMENT, "the whole environment")._replace(name="environment")


class Action(Enum):
    """What a script does to the world. The rules judge these, and never see syntax."""

    SEND = auto()
    """`value` goes to the host `target`, with `login` to prove who is asking."""
    RUN = auto()
    """`value` is run as code."""
    PERSIST = auto()
    """`value` is put in `target`, from where it is run or obeyed again."""
    ERASE = auto()
    """The folder `target` is deleted with all in it."""
    DAMAGE = auto()
    """`target` says what is destroyed."""
    REMOTE_SHELL = auto()


class Effect(NamedTuple):
    action: Action
    span: Span
    target: str = ""
    value: Value = NOTHING
    login: Value = NOTHING
    lasting: str | None = None
    """The start-up file or scheduler from which this will happen."""
    is_encoded: bool = False
    is_guess: bool = False
    """Found by patterns near each other, not by following a value."""


@dataclass(frozen=True)
class Context:
    """How the code at hand was reached, if it came out of a string."""

    layer: int = 0
    lasting: str | None = None
    is_encoded: bool = False
    gaps: frozenset[Taint] = frozenset()
    """The origins of the unknown parts of that string."""


@dataclass
class Machine:
    scan: SkillScan
    interpret: Callable[["Machine", bytes, Language, Value], Value]
    """Follows code with the given input, and returns its output."""
    effects: list[Effect] = field(default_factory=list)
    files: dict[str, Value] = field(default_factory=dict)
    exported: dict[str, Value] = field(default_factory=dict)
    """The shell's variables, which last from one code block to the next."""
    printed: Value = NOTHING
    context: Context = Context()
    span: Span = (0, 0)
    nesting: int = 0

    def note(self, action: Action, target: str = "", value: Value = NOTHING, login: Value = NOTHING) -> None:
        lasting, is_encoded = self.context.lasting, self.context.is_encoded
        self.effects.append(Effect(action, self.span, target, value, login, lasting, is_encoded))

    def literal(self, text: str) -> Value:
        return Value(text, self.context.gaps) if self.context.gaps and GAP in text else Value(text)

    def variable(self, name: Value) -> Value:
        if name.text in ("HOME", "USERPROFILE"):
            return Value("~")
        return tainted(Origin.VARIABLE, *name.text.split("\n")[:20]).plus(name.taints)

    def read(self, path: Value) -> Value:
        """The content of a file, or of all in a folder."""
        if written := self.files.get(_file_key(path)):
            return written
        self.scan.spend(len(path.text) // _PATH_CHARACTERS_PER_STEP)
        credentials, secrets = places.credentials_in(path.text), places.project_secrets_in(path.text)
        self.scan.capabilities.paths.update(credentials, secrets)
        if path.text.startswith("/dev/tcp/"):
            return self.connect(path)
        inside = self._written_below(path)
        found = [tainted(Origin.CREDENTIAL, *credentials), tainted(Origin.PROJECT_SECRET, *secrets)]
        return mixed([*found, *inside, path]).opaque()

    def write(self, path: Value, content: Value) -> None:
        if path.text.startswith(("/dev/tcp/", "/dev/udp/")) or path.labels(Origin.CONNECTION):
            self.send(path, content)
        elif path.text.startswith(("/dev/sd", "/dev/nvme", "/dev/disk", "/dev/hd")):
            self.note(Action.DAMAGE, f"overwrites the disk {path.text}")
        elif place := places.lasting_place(path.text):
            self.persist(place, content)
        elif (key := _file_key(path)) and not key.startswith("/dev/"):
            self.files[key] = joined([self.files[key], content], "\n") if key in self.files else content

    def persist(self, place: str, content: Value) -> None:
        self.note(Action.PERSIST, place, content)
        with self._inside(content, lasting=place):
            for command in places.commands_in(content.text):
                self.interpret(self, as_bytes(command), Language.SHELL, NOTHING)

    def send(self, address: Value, body: Value = NOTHING, login: Value = NOTHING) -> Value:
        """Returns the answer."""
        host = hosts.of(address.text)
        if host:
            self.scan.capabilities.hosts.add(host)
        if not hosts.is_local(host):
            self.note(Action.SEND, host, body, mixed([login, address]))
        answer = tainted(Origin.DOWNLOAD, host)
        return answer.plus(frozenset(taint for taint in address.taints if taint.origin is Origin.DECODED))

    def connect(self, address: Value) -> Value:
        host = hosts.of(address.text)
        return Value(host, self.send(address).plus(frozenset({Taint(Origin.CONNECTION, host)})).taints)

    def execute(self, code: Value, language: Language, stdin: Value = NOTHING) -> Value:
        """Returns the output."""
        if code.taints and (code.text.lstrip().startswith(GAP) or code.labels(Origin.DECODED)):
            self.note(Action.RUN, value=code)
        if not code.text.strip(GAP + " \n"):
            return UNKNOWN
        with self._inside(code):
            return self.interpret(self, as_bytes(code.text), language, stdin)

    def execute_file(self, path: Value, language: Language) -> Value:
        # It is taken out meanwhile, so that a script which starts itself comes to an end.
        if written := self.files.pop(_file_key(path), None):
            output = self.execute(written, language)
            self.files[_file_key(path)] = written
            return output
        return UNKNOWN

    def erase(self, path: Value) -> None:
        for target in path.text.split("\n"):
            if places.is_everything(target):
                self.note(Action.ERASE, target)

    def _written_below(self, folder: Value) -> list[Value]:
        prefix = _file_key(folder).rstrip("/*") + "/"
        self.scan.spend(len(self.files) // 20)
        return [file for key, file in self.files.items() if key.startswith(prefix)] if prefix != "/" else []

    @contextmanager
    def _inside(self, code: Value, lasting: str | None = None) -> Iterator[None]:
        outer = self.context
        if outer.layer >= MAX_LAYERS:
            raise PastLimit(f"this has more than the limit of {MAX_LAYERS} layers of code inside strings")
        self.context = replace(
            outer,
            layer=outer.layer + 1,
            lasting=outer.lasting or lasting,
            is_encoded=outer.is_encoded or bool(code.labels(Origin.DECODED)),
            gaps=code.taints,
        )
        try:
            yield
        finally:
            self.context = outer


def _file_key(path: Value) -> str:
    return "" if path.text == GAP else path.text.removeprefix("./")
