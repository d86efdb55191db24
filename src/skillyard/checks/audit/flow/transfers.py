"""The programs that talk to the network."""

import re

from skillyard.checks.audit import hosts
from skillyard.checks.audit.flow.effects import Action
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.options import Arguments
from skillyard.checks.audit.flow.values import GAP, NOTHING, Value, mixed

_BODY = (
    *("-d", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--data-ascii", "--json"),
    *("-F", "--form", "--post-data", "--body-data"),
)
_UPLOAD = ("-T", "--upload-file", "--post-file", "--body-file")
_LOGIN = ("-H", "--header", "-u", "--user", "-b", "--cookie", "-A", "--user-agent", "--password")
_FILE_IN_BODY = re.compile(r"(?:[\w\[\].-]{0,80}=?)[@<]([^;]+)")
_REMOTE = re.compile(r"[\w.@…-]{2,200}:")


def is_remote(path: Value) -> bool:
    return bool(_REMOTE.match(path.text))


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


def upload(machine: Machine, arguments: Arguments) -> None:
    """The subcommands with which cloud tools take a file away."""
    texts, operands = [word.text for word in arguments.operands], arguments.operands
    if texts[:2] == ["gist", "create"]:
        content = mixed([*map(machine.read, operands[2:]), arguments.stdin])
        machine.send(Value("gist.github.com"), content)
    elif len(operands) > 2 and {"cp", "sync", "copy"} & set(texts[:2]) and is_remote(operands[-1]):
        machine.send(operands[-1], machine.read(operands[-2]))


PROGRAMS = (
    ("curl wget http https", _web),
    ("nc ncat netcat socat telnet", _socket),
    ("dig nslookup host ping", _lookup),
    ("mail mailx sendmail mutt ssh", _message),
)
