"""The core that all languages share: sources, sinks, and the files that carry a value between them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Tree

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow.effects import Action, Effect
from skillyard.checks.audit.flow.modules import MAX_DEPTH, OwnFiles, is_small_script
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
from skillyard.checks.audit.limits import MAX_LAYERS, MAX_VISITED_BYTES
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Span, as_bytes, as_text
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.limits import PastLimit

if TYPE_CHECKING:
    from skillyard.checks.audit.flow.walker import Walker

_PATH_CHARACTERS_PER_STEP = 4
_SMALL_FILE_BYTES = 2000


@dataclass(frozen=True)
class Context:
    """How the code at hand was reached, if it came out of a string."""

    layer: int = 0
    lasting: str | None = None
    is_encoded: bool = False
    gaps: frozenset[Taint] = frozenset()
    """The origins of the unknown parts of that string."""
    is_abroad: bool = False
    """Whether it is in another file than the one being audited."""

    @property
    def has_own_place(self) -> bool:
        return not self.layer and not self.is_abroad


class Loaded(NamedTuple):
    walker: "Walker"
    output: Value


class _Start(NamedTuple):
    state: object
    effects: list[Effect]
    writes: list[tuple[str, Value]]
    printed: Value
    loaded: Loaded | None


@dataclass
class Machine:
    scan: SkillScan
    interpret: Callable[["Machine", bytes, Language, Value], Value]
    """Follows code with the given input, and returns its output."""
    load: Callable[["Machine", Passage, Value, Sequence[Value]], Loaded | None]
    own_files: OwnFiles
    file: str
    """The one whose code is being followed."""
    effects: list[Effect] = field(default_factory=list)
    files: dict[str, Value] = field(default_factory=dict)
    exported: dict[str, Value] = field(default_factory=dict)
    """The shell's variables, which last from one code block to the next."""
    printed: Value = NOTHING
    folder: str = GAP
    """Where the shell's last `cd` went."""
    context: Context = Context()
    span: Span = (0, 0)
    nesting: int = 0
    follows_files: bool = True
    """False for large code, which would cost too much."""
    trees: dict[str, Tree] = field(default_factory=dict)
    """Of the skill's own scripts, since a document often starts the same one many times."""
    _starts: dict[object, _Start] = field(default_factory=dict)
    _writes: list[tuple[str, Value]] = field(default_factory=list)
    _shared_uses: int = 0
    """How often code may have depended on the values in `files` or `exported`."""
    _visited: list[str] = field(default_factory=list)
    _sizes: dict[str, int] = field(default_factory=dict)
    _modules: dict[str, Loaded | None] = field(default_factory=dict)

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
            self._shared_uses += 1
            return written
        self.scan.spend(len(path.text) // _PATH_CHARACTERS_PER_STEP)
        credentials, secrets = places.credentials_in(path.text), places.project_secrets_in(path.text)
        self.scan.capabilities.paths.update(credentials, secrets)
        if path.text.startswith("/dev/tcp/"):
            return self.connect(path)
        own = None if credentials or secrets else self.own_files.at(path.text, self.file)
        if own and not own.language.is_code and len(own.data) < _SMALL_FILE_BYTES:
            return Value(as_text(own.data))  # a list of paths or hosts, say
        inside = self._written_below(path)
        self._shared_uses += len(inside)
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
            self._append(key, content)

    def overwrite(self, key: str, content: Value) -> None:
        self._shared_uses += 1
        self.files[key] = content

    def _append(self, key: str, content: Value) -> None:
        self._writes.append((key, content))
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

    def execute_file(
        self, path: Value, language: Language, stdin: Value = NOTHING, arguments: Sequence[Value] = ()
    ) -> Value:
        # It is taken out meanwhile, so that a script which starts itself comes to an end.
        if written := self.files.pop(_file_key(path), None):
            self._shared_uses += 1
            output = self.execute(written, language)
            self.files[_file_key(path)] = written
            return output
        script = self.start(path, stdin, arguments)
        return script.output if script else UNKNOWN

    def start(self, path: Value, stdin: Value, arguments: Sequence[Value]) -> Loaded | None:
        """Follows one of the skill's own scripts."""
        script = None if _file_key(path) in self.files else self.own_files.at(path.text, self.file)
        if not script or not self._may_visit(script):
            return None
        self._shared_uses += 1
        given = mixed([stdin, *arguments, *self.exported.values()])
        is_given_something = given.taints or places.credentials_in(given.text)
        with self.visiting(script.file, keeps_effects=bool(is_given_something)):
            if script.language is Language.SHELL:  # a caller may take over its variables and functions
                return self.load(self, script, stdin, arguments)
            return self._load_or_repeat(script, stdin, arguments)

    def _load_or_repeat(self, script: Passage, stdin: Value, arguments: Sequence[Value]) -> Loaded | None:
        """A start that would go just as an earlier one did is not followed again: its outcome is repeated."""
        call, before = (script.file, stdin, *arguments), self._state()
        if (earlier := self._starts.get(call)) and earlier.state == before:
            self.scan.spend(len(earlier.effects) + len(earlier.writes))
            self.effects += [effect._replace(span=self.span) for effect in earlier.effects]
            for key, content in earlier.writes:
                self._append(key, content)
            self.printed = earlier.printed
            return earlier.loaded
        effects, writes, uses = len(self.effects), len(self._writes), self._shared_uses
        loaded = self.load(self, script, stdin, arguments)
        if self._shared_uses == uses and self._state() == before:
            outcome = self.effects[effects:], self._writes[writes:], self.printed
            self._starts[call] = _Start(before, *outcome, loaded)
        return loaded

    def _state(self) -> object:
        """What a script's course depends on, besides the values that `_shared_uses` watches."""
        known = set(self.files), len(self._modules), len(self._sizes)
        return known, self.folder, self.context, (*self._visited, self.file)

    def load_module(self, name: str) -> "Walker | None":
        module = self.own_files.module(name, self.file)
        if not module or not self._may_visit(module):
            return None
        if module.file not in self._modules:
            with self.visiting(module.file, keeps_effects=False):
                self._modules[module.file] = self.load(self, module, NOTHING, ())
        loaded = self._modules[module.file]
        return loaded.walker if loaded else None

    def _may_visit(self, file: Passage) -> bool:
        if not self.follows_files:
            return False
        is_under_way = file.file in (*self._visited, self.file)
        if is_under_way or not is_small_script(file) or len(self._visited) >= MAX_DEPTH:
            return False
        has_room = sum(self._sizes.values()) + len(file.data) <= MAX_VISITED_BYTES
        if has_room:
            self._sizes[file.file] = len(file.data)
        return file.file in self._sizes

    @contextmanager
    def visiting(self, file: str, *, keeps_effects: bool = True) -> Iterator[None]:
        """What happens there is reported at the call. What that file does by itself is reported in it."""
        outer, count = self.context, len(self.effects)
        self._visited.append(self.file)
        self.file, self.context = file, replace(outer, is_abroad=True)
        try:
            yield
        finally:
            self.file, self.context = self._visited.pop(), outer
            if not keeps_effects:
                del self.effects[count:]

    def erase(self, path: Value) -> None:
        for target in path.text.split("\n"):
            whole = self.folder if target in ("*", "./*", ".", "./") else target
            if places.is_everything(whole):
                self.note(Action.ERASE, whole)

    def _written_below(self, folder: Value) -> list[Value]:
        prefix = _file_key(folder).rstrip("/*") + "/"
        self.scan.spend(len(self.files) // 20)
        return [file for key, file in self.files.items() if key.startswith(prefix)] if prefix != "/" else []

    @contextmanager
    def _inside(self, code: Value, lasting: str | None = None) -> Iterator[None]:
        self._shared_uses += 1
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
