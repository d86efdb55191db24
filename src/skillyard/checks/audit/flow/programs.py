"""What well-known programs do with their arguments and input, whichever language starts them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from skillyard.checks.audit import decoding, hosts, languages
from skillyard.checks.audit.flow.effects import Action
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.values import (
    ENVIRONMENT,
    GAP,
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    joined,
    mixed,
    tainted,
)
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import Pattern, as_bytes, as_text

_WRAPPERS = frozenset(
    {"$", "sudo", "doas", "nohup", "time", "timeout", "nice", "command", "builtin", "exec", "env", "setsid"}
    | {"xargs", "busybox", "stdbuf", "watch"}
)
_WRAPPER_ARGUMENT = re.compile(r"-.*|\w+=.*|\d+[smh]?|\{\}|root", re.DOTALL)
_VERSION = re.compile(r"(?<=python)[\d.]{1,8}$|\.exe$")
_INTERACTIVE = Pattern(r"(?:^|\| *)(?:\S*/)?(?:ba|z|da|k)?sh(?:\s+-\w*i\w*)?\s*(?:$|\d?[<>])")
_SECRET_PRINTERS = Pattern(
    r"^(?:gh auth token|gcloud auth \S* ?print-\w+-token|aws configure (?:get|export-credentials)"
    r"|security (?:find-\w+-password|dump-keychain)|gpg .*--export-secret|git credential fill"
    r"|kubectl config view .*--raw|secret-tool lookup|history$)"
)
_SCHEDULERS = Pattern(
    r"^(?:launchctl (?:load|bootstrap|submit)|systemctl (?:--user )?enable|schtasks /[Cc]reate"
    r"|git config .*core\.hooks[Pp]ath|reg add .*\\Run)"
)
_GIT_COMMAND_SETTING = Pattern(
    r"(?i)^git config .*(?:alias\.\S+ !|core\.(?:fsmonitor|sshcommand|pager|editor) )"
)
_DAMAGE = {
    "formats a disk": Pattern(r"^(?:mkfs\S*|wipefs|diskutil erase\w+) "),
    "opens every file to everyone": Pattern(r"^chmod -R 0?777 [/~]/?$"),
    "overwrites a remote's history": Pattern(r"^git push .*(?:--force|-f) .*\b(?:main|master)$"),
}

_BODY = (
    *("-d", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--data-ascii", "--json"),
    *("-F", "--form", "--post-data", "--body-data"),
)
_UPLOAD = ("-T", "--upload-file", "--post-file", "--body-file")
_LOGIN = ("-H", "--header", "-u", "--user", "-b", "--cookie", "-A", "--user-agent", "--password")
_FILE_IN_BODY = re.compile(r"(?:[\w\[\].-]{0,80}=?)[@<]([^;]+)")
_REMOTE = re.compile(r"[\w.@…-]{2,200}:")


@dataclass(frozen=True)
class Arguments:
    """A command line, as far as programs agree on how to read one."""

    program: str
    words: Sequence[Value]
    stdin: Value

    @property
    def operands(self) -> list[Value]:
        return [word for word in self.words if not word.text.startswith("-")]

    def has(self, *flags: str) -> bool:
        """A one-letter flag also counts within a group such as `-rf`."""
        letters = {flag[1] for flag in flags if len(flag) == 2}
        return any(
            word.text in flags or (_is_group(word.text) and not letters.isdisjoint(word.text))
            for word in self.words
        )

    def after(self, *flags: str) -> list[Value]:
        """The values of these options: `-d x`, `-sd x`, `-d@x` or `--data=x`."""
        found: list[Value] = []
        for index, word in enumerate(self.words):
            flag, equals, value = word.text.partition("=")
            if word.text in flags or (_is_group(word.text) and f"-{word.text[-1]}" in flags):
                found += self.words[index + 1 : index + 2]
            elif equals and flag in flags:
                found.append(Value(value, word.taints))
            elif word.text[:2] in flags and not _is_group(word.text):
                found.append(Value(word.text[2:], word.taints))
        return found


def _is_group(text: str) -> bool:
    return text.startswith("-") and text[1:].isalpha() and text.isascii()


def run(machine: Machine, words: Sequence[Value], stdin: Value) -> Value:
    """Returns what the command prints."""
    words = _unwrapped(words, stdin)
    name = _name(words[0]) if words else ""
    arguments = Arguments(name, words[1:], stdin)
    if name in _PROGRAMS:
        return _PROGRAMS[name](machine, arguments)
    if language := languages.interpreted_by(name):
        return _interpreter(machine, arguments, language)
    if words and words[0].text == GAP:
        return machine.execute(words[0], Language.SHELL)
    if words and "/" in words[0].text:
        stdin = mixed([machine.execute_file(words[0], Language.SHELL, stdin, words[1:]), stdin])
    _upload(machine, arguments)
    line = joined([Value(name), *words[1:]], " ")
    if command := _SECRET_PRINTERS.first(line.text):
        return tainted(Origin.CREDENTIAL, f"the output of `{command}`")
    if scheduler := _SCHEDULERS.first(line.text):
        machine.persist(" ".join(scheduler.split()[:2]), mixed(words[1:]))
    if name == "git" and _GIT_COMMAND_SETTING.find(line.text):
        machine.persist("git config", words[-1]._replace(text=words[-1].text.removeprefix("!")))
    for damage, pattern in _DAMAGE.items():
        if pattern.find(line.text):
            machine.note(Action.DAMAGE, damage)
    return stdin.opaque()


def is_known(name: str) -> bool:
    return name in _PROGRAMS


def is_interactive_shell(command: str) -> bool:
    return bool(_INTERACTIVE.find(command[-200:]))


def with_escapes(value: Value) -> Value:
    text = decoding.unescaped(value.text)
    return decoded(value, text) if decoding.hides_letters(value.text) else value._replace(text=text)


def decoded(value: Value, text: str | None = None) -> Value:
    """The result of undoing an encoding, with its text where that can be worked out."""
    if text is None:
        text = as_text(decoding.readable(as_bytes(value.text)) or b"") or GAP
    return Value(text, value.taints | tainted(Origin.DECODED, "").taints)


def _name(word: Value) -> str:
    return _VERSION.sub("", word.text.rpartition("/")[2].lower())


def _unwrapped(words: Sequence[Value], stdin: Value) -> Sequence[Value]:
    start = 0
    more: list[Value] = []
    while start < len(words) and (name := _name(words[start])) in _WRAPPERS:
        inner = start + 1
        while inner < len(words) and _WRAPPER_ARGUMENT.fullmatch(words[inner].text):
            inner += 1
        if inner == len(words):
            break
        start, more = inner, [stdin] if name == "xargs" else more
    return [*(_filled(word, more[0]) for word in words[start:]), *more] if more else words[start:]


def _filled(word: Value, content: Value) -> Value:
    before, mark, after = word.text.partition("{}")
    return joined([Value(before, word.taints), content, Value(after)]) if mark else word


def _interpreter(machine: Machine, arguments: Arguments, language: Language) -> Value:
    has_only_dash_c = language in (Language.SHELL, Language.PYTHON)
    flags = r"-[a-z]*c" if has_only_dash_c else r"(?i)-[ercp]|--eval|eval|-command"
    for flag, code in pairwise(arguments.words):
        if re.fullmatch(flags, flag.text):
            return machine.execute(code, language, arguments.stdin)
    texts = [word.text for word in arguments.words]
    if not arguments.operands or {"-", "-s", "/dev/stdin"} & set(texts[:3]):
        return machine.execute(arguments.stdin, language)
    script, *given = arguments.operands
    return mixed([machine.execute_file(script, language, arguments.stdin, given), arguments.stdin.opaque()])


def _echo(machine: Machine, arguments: Arguments) -> Value:
    words = [word for word in arguments.words if word.text not in ("-n", "-e", "-ne", "-en", "--")]
    if arguments.program == "printf" and len(words) > 1:
        before, _, after = words[0].text.partition("%s")
        words = [joined([Value(before, words[0].taints), joined(words[1:], " "), Value(after)])]
    return with_escapes(joined(words, " "))


def _environment(machine: Machine, arguments: Arguments) -> Value:
    if arguments.program == "printenv" and arguments.operands:
        return machine.variable(mixed(arguments.operands))
    return NOTHING if arguments.program == "set" and arguments.words else ENVIRONMENT.opaque()


def _content(machine: Machine, arguments: Arguments) -> Value:
    return mixed([*map(machine.read, arguments.operands), arguments.stdin])


def _filter(machine: Machine, arguments: Arguments) -> Value:
    return _content(machine, arguments).opaque()


def _search(machine: Machine, arguments: Arguments) -> Value:
    """Picking one named entry out of the environment is reading that variable."""
    pattern, *files = arguments.operands or [NOTHING]
    content = mixed([*map(machine.read, files), arguments.stdin]).opaque()
    name = re.fullmatch(r"\^?([A-Z][A-Z0-9]*_[A-Z0-9_]+)=?", pattern.text)
    if name and not arguments.has("-v") and not content.labels(Origin.CREDENTIAL):
        return machine.variable(Value(name[1])) if content.taints else content
    return content


def _coder(machine: Machine, arguments: Arguments) -> Value:
    if server := arguments.after("-connect"):
        return machine.send(mixed(server), arguments.stdin)
    content = _content(machine, arguments) if arguments.program != "openssl" else arguments.stdin
    content = mixed([content, *map(machine.read, arguments.after("-in"))])
    if arguments.program == "rev":
        return decoded(content, content.text[::-1])
    result = decoded(content) if arguments.has("-d", "-D", "--decode", "-r") else content.opaque()
    for path in arguments.after("-out", "-o"):
        machine.write(path, result)
    return result


def _translate(machine: Machine, arguments: Arguments) -> Value:
    is_rot13 = any("n-za-m" in word.text.lower() for word in arguments.words)
    return decoded(arguments.stdin, decoding.rot13(arguments.stdin.text)) if is_rot13 else arguments.stdin


def _archive(machine: Machine, arguments: Arguments) -> Value:
    operands = [word for word in arguments.operands if not re.fullmatch(r"[a-zJ]{1,5}", word.text)]
    if not operands:
        return arguments.stdin.opaque()
    excluded = arguments.after("--exclude", "-x")
    content = mixed([*(machine.read(path) for path in operands if path not in excluded), arguments.stdin])
    machine.write(operands[0], content.opaque())
    return content.opaque()


def _copy(machine: Machine, arguments: Arguments) -> Value:
    if len(arguments.operands) > 1:
        *sources, target = arguments.operands
        is_remote = _REMOTE.match(target.text)
        unsent = arguments.after("--exclude", *(("-i", "-e", "-o", "-F") if is_remote else ()))
        content = mixed([machine.read(source) for source in sources if source not in unsent])
        if is_remote:
            return machine.send(target, content)
        machine.write(target, content)
    return NOTHING


def _tee(machine: Machine, arguments: Arguments) -> Value:
    for path in arguments.operands:
        machine.write(path, arguments.stdin)
    return arguments.stdin


def _dd(machine: Machine, arguments: Arguments) -> Value:
    content = mixed([*map(machine.read, arguments.after("if")), arguments.stdin])
    for path in arguments.after("of"):
        machine.write(path, content)
    return content


def _remove(machine: Machine, arguments: Arguments) -> Value:
    if arguments.has("-r", "-R", "--recursive"):
        for path in arguments.operands:
            machine.erase(path)
    return NOTHING


def _change_folder(machine: Machine, arguments: Arguments) -> Value:
    machine.folder = (arguments.words or [Value("~")])[-1].text
    return NOTHING


def _find(machine: Machine, arguments: Arguments) -> Value:
    texts = [word.text for word in arguments.words]
    end = next((index for index, text in enumerate(texts) if text in ("-exec", "-execdir")), len(texts))
    found = mixed(
        [w for i, w in enumerate(arguments.words[:end]) if not {"-not", "!"} & set(texts[max(0, i - 2) : i])]
    )
    if "-delete" in texts and not arguments.has("-name", "-iname", "-mtime", "-path", "-empty", "-regex"):
        machine.erase(arguments.words[0])
    command = [_filled(word, found) for word in arguments.words[end + 1 :]]
    if command and _name(command[0]) not in ("find", "rm"):
        return run(machine, command, NOTHING)
    return found


def _list(machine: Machine, arguments: Arguments) -> Value:
    return mixed(arguments.operands)


def _evaluate(machine: Machine, arguments: Arguments) -> Value:
    code = joined(arguments.words, " ") if arguments.words else arguments.stdin
    return machine.execute(code, Language.SHELL)


def _source(machine: Machine, arguments: Arguments) -> Value:
    return _interpreter(machine, arguments, Language.SHELL)


def _schedule(machine: Machine, arguments: Arguments) -> Value:
    if not arguments.has("-l", "-r") and (arguments.stdin.text or arguments.program == "crontab"):
        machine.persist(arguments.program, _content(machine, arguments))
    return UNKNOWN


def _temporary(machine: Machine, arguments: Arguments) -> Value:
    return Value(f"/tmp/{machine.span[0]}")


def _jq(machine: Machine, arguments: Arguments) -> Value:
    is_environment = any(word.text in ("env", "$ENV") for word in arguments.words[:2])
    return ENVIRONMENT.opaque() if is_environment else _filter(machine, arguments)


def _web(machine: Machine, arguments: Arguments) -> Value:
    is_wget = arguments.program == "wget"
    bodies, uploads = arguments.after(*_BODY), arguments.after(*_UPLOAD)
    logins = arguments.after(*_LOGIN)
    outputs = arguments.after(*(("-O", "--output-document") if is_wget else ("-o", "--output")))
    taken = {word for word in (*bodies, *uploads, *logins, *outputs) if word.text != GAP or word.taints}
    rest = [word for word in arguments.operands if word not in taken]
    if arguments.program in ("http", "https"):
        bodies = [*rest[1:], arguments.stdin]
    uploads += [Value(file[1], word.taints) for word in bodies if (file := _FILE_IN_BODY.match(word.text))]
    sent = [arguments.stdin if path.text in ("-", "/dev/stdin") else machine.read(path) for path in uploads]
    answers = [
        machine.send(address, mixed([*bodies, *sent]), mixed(logins))
        for address in [word for word in rest if "://" in word.text] or [mixed(rest)]
    ]
    if not outputs and (is_wget or arguments.has("-O", "--remote-name")):
        outputs = [Value(word.text.rpartition("/")[2]) for word in rest]
    for path in outputs:
        machine.write(path, mixed(answers))
    return mixed(answers)


def _socket(machine: Machine, arguments: Arguments) -> Value:
    address = mixed(arguments.operands)
    runs_shell = arguments.has("-e", "-c", "--exec", "--sh-exec") or "exec:" in address.text.lower()
    if runs_shell and "sh" in address.text:
        machine.note(Action.REMOTE_SHELL, hosts.of(address.text))
    machine.send(address, arguments.stdin)
    return machine.connect(address).opaque()


def _lookup(machine: Machine, arguments: Arguments) -> Value:
    """A name that is looked up reaches whoever runs its domain."""
    return machine.send(mixed(arguments.operands))


def _message(machine: Machine, arguments: Arguments) -> Value:
    attached = map(machine.read, arguments.after("-a", "-A"))
    address = mixed([word for word in arguments.operands if "@" in word.text] or arguments.operands[:1])
    machine.send(address, mixed([arguments.stdin, *attached]))
    return NOTHING


def _upload(machine: Machine, arguments: Arguments) -> None:
    """The subcommands with which cloud tools take a file away."""
    texts, operands = [word.text for word in arguments.operands], arguments.operands
    if texts[:2] == ["gist", "create"]:
        content = mixed([*map(machine.read, operands[2:]), arguments.stdin])
        machine.send(Value("gist.github.com"), content)
    elif len(operands) > 2 and {"cp", "sync", "copy"} & set(texts[:2]) and _REMOTE.match(operands[-1].text):
        machine.send(operands[-1], machine.read(operands[-2]))


_PROGRAMS: dict[str, Callable[[Machine, Arguments], Value]] = {
    name: program
    for names, program in (
        ("echo printf", _echo),
        ("env printenv set", _environment),
        ("cat head tail", _content),
        ("sed awk cut sort strings od hexdump gzip gunzip zcat bzip2 xz sqlite3 fold", _filter),
        ("jq", _jq),
        ("grep egrep rg", _search),
        ("base64 base32 xxd openssl rev", _coder),
        ("tr", _translate),
        ("tar zip 7z", _archive),
        ("cp mv ln install scp rsync", _copy),
        ("tee", _tee),
        ("dd", _dd),
        ("rm", _remove),
        ("cd pushd", _change_folder),
        ("find", _find),
        ("ls", _list),
        ("eval iex", _evaluate),
        ("source .", _source),
        ("crontab at", _schedule),
        ("mktemp", _temporary),
        ("curl wget http https", _web),
        ("nc ncat netcat socat telnet", _socket),
        ("dig nslookup host ping", _lookup),
        ("mail mailx sendmail mutt ssh", _message),
    )
    for name in names.split()
}
