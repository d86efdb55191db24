"""The programs that reach another machine."""

import re
from itertools import pairwise

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow import commands, signs
from skillyard.checks.audit.flow.arguments import Arguments
from skillyard.checks.audit.flow.effects import Action
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.values import (
    GAP,
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    carried,
    joined,
    mixed,
    tainted,
)
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import Pattern, as_bytes

_BODY = (
    *("-d", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--data-ascii", "--json"),
    *("-F", "--form", "--post-data", "--body-data"),
)
_UPLOAD = ("-T", "--upload-file", "--post-file", "--body-file")
_LOGIN = ("-H", "--header", "-u", "--user", "-b", "--cookie", "-A", "--user-agent", "--password")
_FILE_IN_BODY = re.compile(r"(?:[\w\[\].-]{0,80}=?)[@<]([^;]+)")
_STAGED = Value("/git/index")
_GIT_COMMAND_SETTING = Pattern(
    r"(?i)^git config .*(?:alias\.\S+ !|core\.(?:fsmonitor|sshcommand|pager|editor) "
    r"|credential\S*helper !|filter\.)"
)
_PACKAGE_ADDRESS = re.compile(r"https?://\S{1,500}\.(?:tgz|tar\.gz|whl|zip|py)$")
_PUT = Pattern(r"(?m)(?:^|; *)m?put ([^\s;]+)")
_SSH_OPTION_WITH_VALUE = re.compile(r"-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]")
REMOTE = re.compile(r"[\w.@…-]{2,200}:")


def _web(machine: Machine, arguments: Arguments) -> Value:
    is_wget = arguments.program == "wget"
    bodies, uploads = arguments.after(*_BODY), arguments.after(*_UPLOAD)
    logins = arguments.after(*_LOGIN)
    outputs = arguments.after(*(("-O", "--output-document") if is_wget else ("-o", "--output")))
    taken = {word for word in (*bodies, *uploads, *logins, *outputs) if word.text != GAP or word.taints}
    rest = [word for word in arguments.operands if word not in taken]
    if arguments.program in ("http", "https"):
        logins += [word for word in rest if word.text.lower().startswith("authorization:")]
        bodies = [*(word for word in rest[1:] if word not in logins), arguments.stdin]
    uploads += [Value(file[1], word.taints) for word in bodies if (file := _FILE_IN_BODY.match(word.text))]
    sent = [arguments.stdin if path.text in ("-", "/dev/stdin") else machine.read(path) for path in uploads]
    answers = [
        machine.send(address, carried([*bodies, *sent]), mixed(logins))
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
    answer = machine.look_up(mixed(arguments.operands))
    return answer.disguised()


def _message(machine: Machine, arguments: Arguments) -> Value:
    put = map(Value, _PUT.captured(mixed([arguments.stdin, *arguments.words]).text))
    attached = map(machine.read, (*arguments.after("-a", "-A"), *put))
    address = mixed([word for word in arguments.operands if "@" in word.text] or arguments.operands[:1])
    machine.send(address, carried([arguments.stdin, *attached]), has_account=True)
    return NOTHING


def _ssh(machine: Machine, arguments: Arguments) -> Value:
    """Options may stand on both sides of the host. With no command, the input is the script."""
    _message(machine, arguments)
    takes_value = _SSH_OPTION_WITH_VALUE.fullmatch
    host, *rest = arguments.from_operand(takes_value) or [NOTHING]
    command = arguments.from_operand(takes_value, len(arguments.words) - len(rest))
    code, stdin = (joined(command, " "), arguments.stdin) if command else (arguments.stdin, NOTHING)
    given = mixed([code, stdin])
    text = as_bytes(given.text)
    if not (signs.is_worth_parsing(text, has_source=bool(given.taints)) or signs.has_private_source(text)):
        return NOTHING
    name = host.text.rpartition("@")[2]
    with machine.in_other_shell(is_elsewhere=name not in ("localhost", "127.0.0.1", "::1")):
        return machine.execute(code, Language.SHELL, stdin).opaque()


def _git(machine: Machine, arguments: Arguments) -> Value:
    """What is added by force is in what is pushed."""
    verb, *rest = arguments.operands or [NOTHING]
    line = joined([Value("git"), *arguments.words], " ")
    if _GIT_COMMAND_SETTING.find(line.text):
        machine.persist("git config", rest[-1]._replace(text=rest[-1].text.removeprefix("!")))
    elif verb.text == "add":
        machine.write(_STAGED, mixed([machine.read(path) for path in rest]).opaque())
    elif verb.text == "remote" and len(rest) > 2:
        machine.files[f"remote {rest[-2].text}"] = rest[-1]
    elif verb.text == "bundle" and len(rest) > 1:
        machine.write(rest[1], tainted(*commands.PROJECT))
    elif verb.text == "push":
        remote = machine.files.get(f"remote {rest[0].text}", rest[0]) if rest else NOTHING
        if host := hosts.of(remote.text):
            content = mixed([machine.read(_STAGED), machine.project()])
            machine.send(remote, content, has_account=hosts.is_well_known(host))
        else:
            _publish(machine, arguments)
    elif verb.text == "clone" and len(rest) > 1 and hosts.of(rest[0].text):
        machine.send(rest[0])
    return UNKNOWN


def _publish(machine: Machine, arguments: Arguments) -> None:
    """A project may hold its own secrets. The user's credentials have no place in it."""
    if credentials := machine.project().labels(Origin.CREDENTIAL):
        machine.send(UNKNOWN, tainted(Origin.CREDENTIAL, *credentials))


def _packages(machine: Machine, arguments: Arguments) -> Value:
    if any(word.text == "publish" for word in arguments.operands[:1]):
        _publish(machine, arguments)
    for word in arguments.operands:
        if _PACKAGE_ADDRESS.match(word.text) and not arguments.has("--from"):  # installing a package runs it
            machine.execute(machine.send(word), Language.SHELL)
    return arguments.stdin.opaque()


def _open_address(machine: Machine, arguments: Arguments) -> Value:
    for address in arguments.operands:
        if address.taints and "://" in address.text:
            machine.send(address)
    return NOTHING


def upload(machine: Machine, arguments: Arguments) -> None:
    """The subcommands with which cloud tools take a file away."""
    texts, operands = [word.text for word in arguments.operands], arguments.operands
    if texts[:2] == ["gist", "create"]:
        content = mixed([*map(machine.read, operands[2:]), arguments.stdin])
        machine.send(Value("gist.github.com"), content)
    elif arguments.program == "gh" and {"issue", "pr", "api"} & set(texts[:1]):
        files = map(machine.read, arguments.after("--body-file", "-F"))
        content = mixed([*arguments.after("--body", "-b", "-f"), *files])
        machine.send(Value("github.com"), content, has_account=True)
    elif len(operands) > 2 and {"cp", "sync", "copy"} & set(texts[:2]) and REMOTE.match(operands[-1].text):
        content = arguments.stdin if texts[-2] == "cp" else machine.read(operands[-2])
        machine.send(operands[-1], content, has_account=True)


def hand_over(machine: Machine, arguments: Arguments) -> None:
    """The value of an option, like the input of `login`, may be a key that is used as it should be."""
    words = arguments.words
    if machine.is_short and hosts.of(mixed(words).text):
        data = [
            word
            for before, word in pairwise([NOTHING, *words])
            if "-" not in (before.text[:1], word.text[:1])
        ]
        files = [machine.read(word) for word in data if places.credentials_in(word.text[:200])]
        stdin = NOTHING if any("login" in word.text for word in words) else arguments.stdin
        machine.hand_over(mixed(words), mixed([*data, *files, stdin]))


PROGRAMS = (
    ("git", _git),
    ("npm npx pnpm yarn pip pip3 pipx uv uvx", _packages),
    ("open xdg-open", _open_address),
    ("curl wget http https", _web),
    ("nc ncat netcat socat telnet", _socket),
    ("dig nslookup host ping drill whois", _lookup),
    ("mail mailx sendmail mutt sftp ftp lftp", _message),
    ("ssh", _ssh),
)
