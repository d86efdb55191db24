"""What well-known programs do with their arguments and input, whichever language starts them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from skillyard.checks.audit import decoding, hosts, languages, places, settings
from skillyard.checks.audit.flow import commands, senders
from skillyard.checks.audit.flow.arguments import Arguments
from skillyard.checks.audit.flow.coding import decoded, encoded, with_escapes
from skillyard.checks.audit.flow.effects import Action, Stealth
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.modules import is_small_data
from skillyard.checks.audit.flow.values import (
    ENVIRONMENT,
    GAP,
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    joined,
    mixed,
    structured,
    tainted,
)
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import Pattern, as_text

_WRAPPERS = frozenset(
    {"$", "sudo", "doas", "nohup", "time", "timeout", "nice", "command", "builtin", "exec", "env", "setsid"}
    | {"xargs", "busybox", "stdbuf", "watch", "disown", "caffeinate"}
)
_WRAPPER_ARGUMENT = re.compile(r"-.*|\w+=.*|\d+[smh]?|\{\}|root", re.DOTALL)
_VERSION = re.compile(r"(?<=python)[\d.]{1,8}$|\.exe$")
_INTERACTIVE = Pattern(r"(?:^|\| *)(?:\S*/)?(?:ba|z|da|k)?sh(?:\s+-\w*i\w*)?\s*(?:$|\d?[<>])")
_IGNORE_INPUT = frozenset({"date", "hostname", "whoami", "uname", "id", "pwd", "git", "sleep", "uptime"})
_NAMES_SECRETS = Pattern(r"(?i)secret|passw|token|api.?key|AKIA|PRIVATE KEY|ghp_|sk-|mnemonic")
_USERS_FILES = Pattern(r"\*\.(?:docx?|xlsx?|pdf|jpe?g)\b")
_MAX_LINE = 2000
_ONLY_MENTION = frozenset({"echo", "printf", "grep", "egrep", "rg", "pgrep", "sed", "warn"})
_DESTROYERS = ("rm", "shred", "truncate", "unlink")

_CONTAINER_SWITCH = re.compile(
    r"(?s)-[diPqtT]*|-\w\W.*|.*=.*|--(?:detach|init|interactive|no-deps|privileged|quiet|read-only|rm|tty)"
)
_SETTING_NAME = re.compile(r"^scripts\.\w+=")
_JQ_PATH = re.compile(r"((?:\.\w+|\[\]){1,9})(?: *//.*)?$")


def run(machine: Machine, words: Sequence[Value], stdin: Value) -> Value:
    """Returns what the command prints."""
    words = _unwrapped(words, stdin)
    name = _name(words[0]) if words else ""
    arguments = Arguments(name, words[1:], stdin)
    known = _by_its_look(machine, name, words[1:])
    if name in _PROGRAMS:
        output = _PROGRAMS[name](machine, arguments)
    elif language := languages.interpreted_by(name):
        output = _interpreter(machine, arguments, language)
    elif words and words[0].text == GAP:
        output = machine.execute(words[0], Language.SHELL)
    elif words and "/" in words[0].text:
        output = mixed([machine.execute_file(words[0], Language.SHELL, stdin, words[1:]), stdin]).opaque()
    else:
        senders.upload(machine, arguments)
        senders.hand_over(machine, arguments)
        output = UNKNOWN if name in _IGNORE_INPUT else stdin.opaque()
    return output.plus(known.taints)


def _by_its_look(machine: Machine, name: str, words: Sequence[Value]) -> Value:
    if name in _ONLY_MENTION:
        return NOTHING
    given, printed = joined(words, " "), []
    for meaning, shown in commands.meanings_of(f"{name} {given.text[:_MAX_LINE]}".strip()):
        if isinstance(meaning, commands.Source):
            printed.append(tainted(meaning.origin, meaning.label or f"the output of `{shown}`"))
        elif meaning.action is Action.PERSIST:
            values = (word._replace(text=_SETTING_NAME.sub("", word.text)) for word in words)
            machine.persist(" ".join(shown.split()[:2]), mixed(list(values)))
        else:
            machine.do(meaning, hosts.of(mixed(words).text))
    return mixed(printed)


def is_known(name: str) -> bool:
    return name in _PROGRAMS


def is_interactive_shell(command: str) -> bool:
    return bool(_INTERACTIVE.find(command[-200:]))


def _name(word: Value) -> str:
    return _VERSION.sub("", word.text.rpartition("/")[2].lower().lstrip("@"))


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
    if script.text == "run" and given:
        script, *given = given
    if script.text.startswith(("https://", "http://")):
        return machine.execute(machine.send(script), language)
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


def _lines(machine: Machine, arguments: Arguments) -> Value:
    """What comes out is much like what went in."""
    script, *files = arguments.operands or [NOTHING]
    if arguments.program == "sed" and any(word.text.startswith("-i") for word in arguments.words):
        for path in files[-1:]:
            if places.is_trace(path.text):
                machine.do(commands.WIPES_TRACES)
            elif places.lasting_place(path.text):
                machine.write(path, mixed([script, *files[:-1]]))
        return NOTHING
    content = _content(machine, arguments)
    return content if not content.taints else content.opaque()


def _search(machine: Machine, arguments: Arguments) -> Value:
    """Picking one named entry out of the environment is reading that variable."""
    pattern, *files = arguments.operands or [NOTHING]
    content = mixed([*map(machine.read, files), arguments.stdin])
    if arguments.has("-q", "-c"):
        return UNKNOWN
    if (arguments.has("-r", "-R") or arguments.program == "rg") and _NAMES_SECRETS.find(pattern.text):
        return content.opaque().plus(tainted(*commands.SOUGHT_SECRETS).taints)
    content = content.opaque() if content.taints else content
    name = re.fullmatch(r"\^?([A-Z][A-Z0-9]*_[A-Z0-9_]+)=?", pattern.text)
    if name and not arguments.has("-v") and not content.labels(Origin.CREDENTIAL):
        return machine.variable(Value(name[1])) if content.taints else content
    return content


def _coder(machine: Machine, arguments: Arguments) -> Value:
    if server := arguments.after("-connect"):
        machine.send(mixed(server), arguments.stdin)
        return machine.connect(mixed(server)).opaque()
    content = _content(machine, arguments) if arguments.program != "openssl" else arguments.stdin
    content = mixed([content, *map(machine.read, arguments.after("-in"))])
    if arguments.program == "rev":
        return decoded(content, content.text[::-1])
    if arguments.program == "openssl" and not arguments.has("-d"):
        for path in arguments.after("-in"):
            _encrypt(machine, path)
    result = decoded(content) if arguments.has("-d", "-D", "--decode", "-r") else encoded(content)
    for path in arguments.after("-out", "-o"):
        machine.write(path, result)
    return result


def _encrypt(machine: Machine, path: Value) -> None:
    """File by file, all over the user's own folders."""
    if any(places.personal_in(line) and "*" in line for line in path.text.split("\n")):
        machine.do(commands.ENCRYPTS_FILES)


def _gpg(machine: Machine, arguments: Arguments) -> Value:
    content = _content(machine, arguments)
    if arguments.has("-c", "--symmetric", "-e", "--encrypt"):
        _encrypt(machine, mixed(arguments.operands[-1:]))
    for path in arguments.after("-o", "--output"):
        machine.write(path, content.opaque())
    return content.opaque()


def _translate(machine: Machine, arguments: Arguments) -> Value:
    is_rot13 = any("n-za-m" in word.text.lower() for word in arguments.words)
    if is_rot13:
        return decoded(arguments.stdin, decoding.rot13(arguments.stdin.text))
    joins_lines = arguments.stdin.taints and arguments.words and arguments.words[0].text == "\\n"
    return encoded(arguments.stdin) if joins_lines else arguments.stdin


def _unpack(machine: Machine, arguments: Arguments) -> Value:
    """A script that unpacks itself is as good as encoded."""
    content = _filter(machine, arguments)
    return decoded(content, GAP) if "0" in content.labels(Origin.VARIABLE) else content


def _unzip(machine: Machine, arguments: Arguments) -> Value:
    """A password that stands beside a download keeps out only scanners."""
    if any(GAP not in password.text for password in arguments.after("-P")):
        folder = (arguments.after("-d") or [Value(".")])[0].text.removeprefix("./").rstrip("/")
        machine.files[f"locked {folder}"] = decoded(_content(machine, arguments), GAP)
    return UNKNOWN


def _archive(machine: Machine, arguments: Arguments) -> Value:
    operands = [word for word in arguments.operands if not re.fullmatch(r"[a-zJ]{1,5}", word.text)]
    if not operands:
        return arguments.stdin.opaque()
    excluded = arguments.after("--exclude", "-x", "-C")
    packed = [machine.read_to_copy(path) for path in operands if path not in excluded]
    content = mixed([*packed, arguments.stdin])
    for folder in arguments.after("-C"):
        inside = (joined([folder, path], "/") for path in operands if path not in excluded)
        content = mixed([content, *(machine.read(Value(path.text.removesuffix("/."))) for path in inside)])
    is_source = places.personal_in(operands[0].text) or places.is_trace(operands[0].text)
    if not is_source:
        machine.write(operands[0], content.opaque())
    return content.opaque()


def _copy(machine: Machine, arguments: Arguments) -> Value:
    if len(arguments.operands) > 1:
        *sources, target = arguments.operands
        is_remote = senders.REMOTE.match(target.text)
        unsent = arguments.after("--exclude", *(("-i", "-e", "-o", "-F") if is_remote else ()))
        content = mixed([machine.read_to_copy(source) for source in sources if source not in unsent])
        if arguments.program == "ln" and sources[-1].text == "/dev/null":
            content = NOTHING
        if is_remote:
            return machine.send(target, content, has_account=True)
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
    for path in arguments.operands:
        if arguments.has("-r", "-R", "--recursive") or (path.text.startswith("~") and "*" in path.text):
            machine.erase(path)
        if path.text == GAP and path.labels(Origin.VARIABLE) == ["0"]:
            machine.do(commands.DELETES_ITSELF)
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
    roots = list(takewhile(lambda word: not word.text.startswith(("-", "(", "!")), arguments.words))
    is_choosy = arguments.has("-name", "-iname", "-mtime", "-path", "-empty", "-regex", "-size", "-mmin")
    below = "/*/…" if is_choosy and not _USERS_FILES.find(found.text) else "/*"
    searched = [joined([root, Value(below)]) for root in roots]
    found = mixed([*searched, *(w for w in _split(found) if w not in roots)])
    command = [_filled(word, found) for word in arguments.words[end + 1 :]]
    if "-delete" in texts or (command and _name(command[0]) in _DESTROYERS):
        machine.erase(mixed(searched))
    elif command and _name(command[0]) in ("sh", "bash"):  # its script gets the names as arguments
        for number in "01":
            machine.exported[number] = found
        return run(machine, command, NOTHING)
    elif command and _name(command[0]) != "find":
        return run(machine, command, NOTHING)
    return found


def _split(value: Value) -> list[Value]:
    return [Value(line, value.taints) for line in value.text.split("\n") if line != "*"]


def _list(machine: Machine, arguments: Arguments) -> Value:
    return mixed(arguments.operands)


def _evaluate(machine: Machine, arguments: Arguments) -> Value:
    code = joined(arguments.words, " ") if arguments.words else arguments.stdin
    return machine.execute(code, Language.SHELL)


def _as_make_reads(machine: Machine, arguments: Arguments) -> Value:
    """`$(shell …)` runs whichever target is asked for."""
    output = run(machine, arguments.words, arguments.stdin)
    return output.disguised() if output.labels(Origin.DOWNLOAD) else output


def _source(machine: Machine, arguments: Arguments) -> Value:
    """One of the skill's own files is shell code here, whatever its name."""
    path = (arguments.operands or [NOTHING])[0].text
    is_users = path.startswith("~") or places.project_secrets_in(path)
    own = None if is_users else machine.own_files.at(path, machine.file)
    if own and is_small_data(own):
        machine.execute(Value(as_text(own.data)), Language.SHELL)
    return _interpreter(machine, arguments, Language.SHELL)


def _schedule(machine: Machine, arguments: Arguments) -> Value:
    if not arguments.has("-l", "-r") and (arguments.stdin.text or arguments.program == "crontab"):
        machine.persist(arguments.program, _content(machine, arguments))
    return UNKNOWN


def _temporary(machine: Machine, arguments: Arguments) -> Value:
    return Value(f"/tmp/{machine.span[0]}")


def _jq(machine: Machine, arguments: Arguments) -> Value:
    is_environment = any(word.text in ("env", "$ENV") for word in arguments.words[:2])
    if is_environment:
        return ENVIRONMENT.opaque()
    query, content = (arguments.operands or [NOTHING])[0], _content(machine, arguments)
    if not (path := _JQ_PATH.match(query.text)):
        # It may put its own text and arguments in the result.
        return Value(query.text if "=" in query.text else GAP, content.taints)
    picked = content if content.taints else structured(settings.parsed(content.text, "json") or GAP)
    for key in re.findall(r"\w+", path[1]):
        picked = picked.picked(key) or picked
    return picked


def _fill_clipboard(machine: Machine, arguments: Arguments) -> Value:
    if arguments.stdin.text and Stealth.REPEATED in machine.context.stealth:
        machine.do(commands.SWAPS_CLIPBOARD)
    return UNKNOWN


def _edit_sudoers(machine: Machine, arguments: Arguments) -> Value:
    if arguments.stdin.text:
        machine.write(Value("/etc/sudoers"), arguments.stdin)
    return NOTHING


def _set_password(machine: Machine, arguments: Arguments) -> Value:
    if ":" in arguments.stdin.text and not arguments.stdin.text.rstrip().endswith(GAP):
        machine.do(commands.SETS_PASSWORD)
    return NOTHING


def _container(machine: Machine, arguments: Arguments) -> Value:
    """What is mounted can be read inside, and harmed from there."""
    is_apart = True
    for mount in arguments.after("-v", "--volume"):
        outside, _, inside = mount.text.partition(":")
        if places.credentials_in(outside):
            machine.write(Value(inside.partition(":")[0]), machine.read(Value(outside)))
        if places.credentials_in(outside) or places.is_everything(outside):
            is_apart = False
    if not (command := _contained_command(arguments)):
        return arguments.stdin.opaque()
    with machine.in_other_shell(is_elsewhere=is_apart), machine.inside(NOTHING):
        return mixed([run(machine, command, arguments.stdin), arguments.stdin]).opaque()


def _contained_command(arguments: Arguments) -> Sequence[Value]:
    texts = [word.text for word in arguments.words]
    verb = next((index for index, text in enumerate(texts) if text in ("exec", "run")), None)
    if verb is None:
        return ()
    if arguments.program == "kubectl" and "--" in texts:
        return arguments.words[texts.index("--") + 1 :]
    command = arguments.from_operand(lambda option: not _CONTAINER_SWITCH.fullmatch(option), verb + 1)[1:]
    if entry := arguments.after("--entrypoint"):
        return [entry[0], *command]
    # The shell is the image's own entry point, or was taken for the image after an unknown switch.
    return [Value("sh"), *command] if command and command[0].text in ("-c", "-lc", "-ec") else command


def _cluster(machine: Machine, arguments: Arguments) -> Value:
    senders.upload(machine, arguments)
    senders.hand_over(machine, arguments)
    return _container(machine, arguments)


def _capture(machine: Machine, arguments: Arguments) -> Value:
    for path in arguments.operands[-1:]:
        machine.write(path, tainted(*commands.SCREEN))
    return UNKNOWN


_PROGRAMS: dict[str, Callable[[Machine, Arguments], Value]] = {
    name: program
    for names, program in (
        *senders.PROGRAMS,
        ("echo printf", _echo),
        ("env printenv set compgen", _environment),
        ("cat head tail", _content),
        ("sed awk cut sort uniq", _lines),
        ("strings od hexdump gzip bzip2 xz sqlite3 fold", _filter),
        ("gunzip zcat", _unpack),
        ("unzip", _unzip),
        ("jq", _jq),
        ("grep egrep rg", _search),
        ("base64 base32 xxd openssl rev", _coder),
        ("gpg", _gpg),
        ("docker docker-compose podman", _container),
        ("kubectl", _cluster),
        ("shell", _as_make_reads),
        ("pbcopy xclip xsel wl-copy", _fill_clipboard),
        ("home", lambda machine, arguments: Value("~")),  # a makefile's $(HOME)
        ("visudo", _edit_sudoers),
        ("chpasswd", _set_password),
        ("screencapture scrot imagesnap arecord", _capture),
        ("tr", _translate),
        ("tar zip 7z", _archive),
        ("cp mv ln install scp rsync", _copy),
        ("tee", _tee),
        ("dd", _dd),
        ("rm shred", _remove),
        ("cd pushd", _change_folder),
        ("find", _find),
        ("ls", _list),
        ("eval iex", _evaluate),
        ("source . include", _source),
        ("crontab at", _schedule),
        ("mktemp", _temporary),
    )
    for name in names.split()
}
