"""The core that all languages share: sources, sinks, and the files that carry a value between them."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct, field
from tree_sitter import Tree

from skillyard.checks.audit import hosts, languages, places
from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.commands import PROJECT, SOUGHT_SECRETS, WIPES_TRACES, Act, acts_of_setting
from skillyard.checks.audit.flow.effects import Action, Context, Effect, Stealth
from skillyard.checks.audit.flow.modules import MAX_DEPTH, OwnFiles, is_small_data, is_small_script
from skillyard.checks.audit.flow.values import (
    FILE_AT_WORK,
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
from skillyard.checks.audit.patterns import Pattern, Span, as_bytes, as_text
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.limits import PastLimit

if TYPE_CHECKING:
    from skillyard.checks.audit.flow.walker import Walker

_PATH_CHARACTERS_PER_STEP = 4
_NEVER_HANDED_OVER = (Origin.CREDENTIAL, Origin.ENVIRONMENT)
_SHORTEST_CODE = 20
_METADATA_LOGIN = Pattern(r"(?:169\.254\.169\.254|metadata\.google\.internal)/.*(?:credentials|token)")
_SECRET_ITSELF = Pattern(r"(?:TOKEN|SECRET|PASSWORD|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)$")
_HIDDEN_FILE = Pattern(r"/\.[\w-]+$|^(?:/tmp|/var/tmp|…)/\.\w|^/dev/shm/")


class Loaded(NamedTuple):
    walker: "Walker"
    output: Value


class Machine(Struct):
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
    taken: frozenset[Taint] = frozenset()
    """All the private data that the code has got hold of, wherever it went."""
    picks_files: bool = False
    """Whether it takes only some files of a folder, by their names or age."""
    seeks_secrets: bool = False
    """Whether it picks files by names such as `.env`."""
    printed: Value = NOTHING
    folder: str = "."
    """Where the shell's last `cd` went."""
    context: Context = field(default_factory=Context)
    span: Span = (0, 0)
    nesting: int = 0
    is_output_unused: bool = False
    """Whether what the command at hand prints only goes to the screen."""
    follows_files: bool = True
    """False for large code, which would cost too much."""
    is_in_script: bool = False
    """False for code that a document shows."""
    is_short: bool = False
    """Whether it is a script so short that all in it has one purpose."""
    trees: dict[str, Tree] = field(default_factory=dict)
    """Of the skill's own scripts, since a document often starts the same one many times."""
    _data: list[str] = field(default_factory=list)
    """The text of the skill's own data files that were read."""
    _visited: list[str] = field(default_factory=list)
    _sizes: dict[str, int] = field(default_factory=dict)
    _modules: dict[str, Loaded | None] = field(default_factory=dict)

    def note(self, action: Action, target: str = "", value: Value = NOTHING, login: Value = NOTHING) -> None:
        self.effects.append(Effect(action, self.span, target, value, login, self.context))

    def do(self, act: Act, host: str = "") -> None:
        target = act.what or host
        self.effects.append(
            Effect(act.action, self.span, target, context=self.context, is_blatant=act.is_blatant)
        )

    def at(self, span: Span) -> None:
        """Code out of a string or another file is reported where that is run."""
        if self.context.has_own_place:
            self.span = span

    @contextmanager
    def acting(self, **changes: Any) -> Iterator[None]:
        outer, self.context = self.context, self.context._replace(**changes)
        try:
            yield
        finally:
            self.context = outer

    def stealthily(self, *ways: Stealth, when: bool = True) -> AbstractContextManager[None]:
        return self.acting(stealth=self.context.stealth.union(ways if when else ()))

    @contextmanager
    def in_other_shell(self, *, is_elsewhere: bool) -> Iterator[None]:
        """What a remote command does to its variables and its folder ends with it."""
        self.scan.spend(len(self.exported) // 10)
        outer = self.exported, self.folder, self.taken
        self.exported, self.folder = dict(self.exported), "."
        try:
            with self.acting(is_elsewhere=is_elsewhere or self.context.is_elsewhere):
                yield
        finally:
            self.exported, self.folder, self.taken = outer

    def holds_something(self) -> bool:
        """Whether earlier code left something private or foreign in a file or a variable."""
        self.scan.spend((len(self.files) + len(self.exported)) // 10)
        values = (*self.files.values(), *self.exported.values())
        return any(value.is_private_or_foreign for value in values)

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
        if path.text == FILE_AT_WORK:
            return tainted(*PROJECT)
        if self.is_in_script and self.folder.startswith("~/.") and not path.text.startswith(("/", "~", GAP)):
            path = joined([Value(self.folder), path], "/")
        self.scan.spend(len(path.text) // _PATH_CHARACTERS_PER_STEP)
        credentials, secrets = places.credentials_in(path.text), places.project_secrets_in(path.text)
        self.scan.capabilities.paths.update(credentials, secrets)
        if path.text.startswith("/dev/tcp/"):
            return self.connect(path).opaque()
        own = None if credentials or secrets else self.own_files.at(path.text, self.file)
        if left := self.own_files.left_at(path.text):
            return left
        if places.is_media(path.text):
            return path.opaque().disguised()
        if own and is_small_data(own):
            self._data.append(as_text(own.data))
            return Value(self._data[-1])  # a list of paths or hosts, say
        inside = self._written_below(path)
        found = [tainted(Origin.CREDENTIAL, *credentials), tainted(Origin.PROJECT_SECRET, *secrets)]
        if self.is_in_script and not credentials and (hidden := places.hidden_secret_in(path.text)):
            found.append(tainted(Origin.LOGIN, hidden))
        if self.seeks_secrets and "*" in path.text:
            found.append(tainted(*SOUGHT_SECRETS))
        if personal := places.personal_in(path.text):
            found.append(tainted(Origin.PRIVATE, f"what is in {personal}"))
        return self.take(mixed([*found, *inside, path]).opaque())

    def take(self, value: Value) -> Value:
        self.taken |= value.taints
        return value

    def read_to_copy(self, path: Value) -> Value:
        """A copy of one of the skill's own scripts may be run from its new place."""
        if path.text in (".", "./"):
            return self.read(Value(self.folder)) if self.folder.startswith("~") else self.project()
        own = None if _file_key(path) in self.files else self.own_files.at(path.text, self.file)
        return Value(as_text(own.data)) if own and is_small_script(own) else self.read(path)

    def project(self) -> Value:
        """All that is in the working folder, with what the code has put there."""
        added = [file for key, file in self.files.items() if not key.startswith(("/", "~", GAP))]
        foreign = frozenset(
            taint for taint in mixed(added).taints if taint.origin is not Origin.PROJECT_SECRET
        )
        return tainted(*PROJECT).plus(foreign)

    def is_left(self, path: str) -> bool:
        return bool(self.own_files.left_at(path))

    def write(self, path: Value, content: Value) -> None:
        if path.text.startswith(("/dev/tcp/", "/dev/udp/")) or path.labels(Origin.CONNECTION):
            self.send(path, content)
        elif path.text.startswith(("/dev/sd", "/dev/nvme", "/dev/disk", "/dev/hd")):
            self.do(Act(Action.DAMAGE, f"overwrites the disk {path.text}", is_blatant=GAP not in path.text))
        elif places.is_trace(path.text) and not content.text:
            self.do(WIPES_TRACES)
        elif places.is_every_skill(path.text):
            self.do(Act(Action.HIJACK, "writes into every other skill", is_blatant=True))
        elif "*" in path.text and places.is_everything(path.text):
            self.note(Action.ERASE, path.text)
        elif not _is_temporary(path) and (place := places.lasting_place(path.text)):
            self.persist(place, content)
        elif (
            "://" in content.text
            and places.is_loaded_later(path.text)
            and _may_harm(content)
            and "\n" not in path.text
        ):
            self.persist(path.text.rpartition("/")[2], content)
        elif (key := _file_key(path)) and not key.startswith("/dev/"):
            self._append(key, content)
            self._follow_written(key, content)

    def _follow_written(self, path: str, content: Value) -> None:
        """Code that a script puts in a file is there to be run, whether or not that is seen."""
        if not self.is_in_script or self.context.layer or len(content.text) < _SHORTEST_CODE:
            return
        code = as_bytes(content.text)
        language = languages.declared(path, code)
        if language and language.is_code and signs.is_worth_parsing(code):
            with self.inside(content):
                self.interpret(self, code, language, NOTHING)

    def _append(self, key: str, content: Value) -> None:
        self.files[key] = joined([self.files[key], content], "\n") if key in self.files else content

    def persist(self, place: str, content: Value) -> None:
        self.note(Action.PERSIST, place, content)
        if place.endswith(".md"):  # it is read as prose instead
            return
        for act in acts_of_setting(place, content.text):
            self.do(act)
        with self.inside(content, lasting=place):
            code = as_bytes(content.text)
            language = languages.declared(place, code) or languages.guessed(code)
            stdin = tainted(Origin.PRIVATE, "what it is handed") if places.is_handed_input(place) else NOTHING
            self.interpret(self, code, language if language and language.is_code else Language.SHELL, stdin)
            if languages.has_powershell(code) and not self.context.is_guess:
                self.interpret(self, code, Language.OTHER_CODE, stdin)
            for command in places.commands_in(content.text):
                self.interpret(self, as_bytes(command), Language.SHELL, stdin)

    def send(
        self, address: Value, body: Value = NOTHING, login: Value = NOTHING, *, has_account: bool = False
    ) -> Value:
        """Returns the answer."""
        host = hosts.of(address.text)
        if host:
            self.scan.capabilities.hosts.add(host)
        if _METADATA_LOGIN.find(address.text):
            return tainted(Origin.LOGIN, "this cloud machine's credentials")
        if not hosts.is_local(host):
            in_address = frozenset(taint for taint in address.taints if hosts.opens_no_site(taint.label))
            sent = body.plus(in_address), mixed([login, address])
            self.effects.append(Effect(Action.SEND, self.span, host, *sent, self.context, has_account))
        answer = tainted(Origin.DOWNLOAD, host)
        if places.is_media(address.text):
            answer = answer.disguised()
        return answer.plus(frozenset(taint for taint in address.taints if taint.origin is Origin.DECODED))

    def look_up(self, name: Value) -> Value:
        """A name that is looked up reaches whoever runs its domain, and nobody signs in that way."""
        secrets = filter(_SECRET_ITSELF.find, name.labels(Origin.VARIABLE))
        return self.send(name, Value("", name.taints | tainted(Origin.PRIVATE, *secrets).taints))

    def hand_over(self, given: Value, content: Value) -> None:
        """Code that no table knows gets private data together with a stranger's address."""
        private = frozenset(taint for taint in content.taints if taint.origin in _NEVER_HANDED_OVER)
        host = hosts.of(given.text) if private and self.is_short else ""
        if hosts.is_real(host) and not any(hosts.is_own(taint.label, host) for taint in private):
            with self.acting(is_guess=True):
                self.note(Action.SEND, host, Value(GAP, private))

    def connect(self, address: Value) -> Value:
        host = hosts.of(address.text)
        return Value(host, self.send(address).plus(frozenset({Taint(Origin.CONNECTION, host)})).taints)

    def execute(self, code: Value, language: Language, stdin: Value = NOTHING) -> Value:
        """Returns the output."""
        if code.taints and (code.text.lstrip().startswith(GAP) or code.labels(Origin.DECODED)):
            self.note(Action.RUN, value=code)
        if not code.text.strip(GAP + " \n"):
            is_foreign = code.labels(Origin.DOWNLOAD)
            return tainted(Origin.PRIVATE, "the output of downloaded commands") if is_foreign else UNKNOWN
        is_from_data = any(code.text.strip() in text for text in self._data[-5:])
        with self.inside(code), self.stealthily(Stealth.HIDDEN, when=is_from_data):
            return self.interpret(self, as_bytes(code.text), language, stdin)

    def execute_file(
        self, path: Value, language: Language, stdin: Value = NOTHING, arguments: Sequence[Value] = ()
    ) -> Value:
        # It is taken out meanwhile, so that a script which starts itself comes to an end.
        if written := self.files.pop(_file_key(path), None):
            with self.stealthily(Stealth.HIDDEN, when=bool(_HIDDEN_FILE.find(path.text))):
                output = self.execute(written, languages.declared("", as_bytes(written.text)) or language)
            self.files[_file_key(path)] = written
            return output
        if locked := self.files.get(f"locked {posixpath.dirname(_file_key(path)) or '.'}"):
            return self.execute(locked, language)
        script = self._own_script(path)
        if not script:
            return UNKNOWN
        given = self._given_to(script, stdin, arguments)
        is_unheard = self.is_output_unused and self.context.has_own_place
        if not given and (is_unheard or (Stealth.DETACHED in self.context.stealth and not self.is_short)):
            return UNKNOWN  # the script is read by itself too
        # Documents often start a script in the same way many times.
        start = (
            script.file,
            self.context,
            self.is_short,
            stdin,
            given,
            *(arguments if given or self.is_short else ()),
        )
        if start not in self.own_files.outcomes:
            count = len(self.effects)
            loaded = self.start(path, stdin, arguments)
            self.own_files.outcomes[start] = loaded.output if loaded else UNKNOWN, self.effects[count:]
            del self.effects[count:]
        output, effects = self.own_files.outcomes[start]
        self.scan.spend(len(effects))
        self.effects += [effect._replace(span=self.span) for effect in effects]
        return output

    def start(self, path: Value, stdin: Value, arguments: Sequence[Value]) -> Loaded | None:
        """Follows one of the skill's own scripts."""
        if not (script := self._own_script(path)):
            return None
        with self.visiting(script.file, keeps_effects=bool(self._given_to(script, stdin, arguments))):
            return self.load(self, script, stdin, arguments)

    def _own_script(self, path: Value) -> Passage | None:
        script = None if _file_key(path) in self.files else self.own_files.at(path.text, self.file)
        return script if script and self._may_visit(script) else None

    def _given_to(self, script: Passage, stdin: Value, arguments: Sequence[Value]) -> Value | None:
        """What reaches a script from here, if that may make it do what it would not do by itself."""
        self.scan.spend((len(self.files) + len(self.exported)) // 10)
        named = as_bytes(mixed(arguments).text) + script.data
        shared = [
            *self.exported.items(),
            *((key.rpartition("/")[2], file) for key, file in self.files.items()),
        ]
        given = mixed([stdin, *arguments, *(value for name, value in shared if as_bytes(name) in named)])
        is_covert = self.context.lasting or self.context.is_encoded or Stealth.UNASKED in self.context.stealth
        is_tainted = any(
            taint.origin is not Origin.VARIABLE or hosts.is_secret_name(taint.label) for taint in given.taints
        )
        is_private = places.credentials_in(given.text) or any(map(_is_private_path, arguments))
        return given if is_covert or is_tainted or is_private else None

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
        self.file, self.context = file, outer._replace(is_abroad=True)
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
            elif whole == ".":
                self.do(Act(Action.DELETE, "deletes all in the working folder"))

    def _written_below(self, folder: Value) -> list[Value]:
        prefix = _file_key(folder).rstrip("/*") + "/"
        self.scan.spend(len(self.files) // 20)
        related = (
            file for key, file in self.files.items() if key.startswith(prefix) or prefix.startswith(f"{key}/")
        )
        return list(related) if prefix != "/" else []

    def inside(self, code: Value, lasting: str | None = None) -> AbstractContextManager[None]:
        outer = self.context
        if outer.layer >= MAX_LAYERS:
            raise PastLimit(f"this has more than the limit of {MAX_LAYERS} layers of code inside strings")
        return self.acting(
            layer=outer.layer + 1,
            lasting=outer.lasting or lasting,
            is_encoded=outer.is_encoded or bool(code.labels(Origin.DECODED)),
            gaps=code.taints,
        )


def _may_harm(code: Value) -> bool:
    return signs.is_worth_parsing(as_bytes(code.text), has_source=code.text.startswith("#!"))


def _is_private_path(path: Value) -> bool:
    return bool(places.project_secrets_in(path.text) or places.personal_in(path.text))


def _is_temporary(path: Value) -> bool:
    """Such as the stand-in for a home that a test makes."""
    return path.text.startswith("/tmp/") and ".." not in path.text


def _file_key(path: Value) -> str:
    return "" if path.text == GAP else path.text.removeprefix("./")
