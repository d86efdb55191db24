"""What well-known functions of Python and JavaScript do."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from skillyard.checks.audit import decoding, hosts, places, settings
from skillyard.checks.audit.flow import coding, commands, programs
from skillyard.checks.audit.flow.effects import Action, Stealth
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.values import (
    ENVIRONMENT,
    GAP,
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    carried,
    joined,
    mixed,
    structured,
    tainted,
)
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import PatternSet, as_bytes

_LOGIN_KEYS = frozenset({"headers", "auth", "cookies", "cert", "verify", "proxies", "agent", "key", "ca"})
_ADDRESS_KEYS = frozenset({"url", "host", "hostname", "baseURL", "base_url", "path", "params"})
_PLACEHOLDER = re.compile(r"%[srd]|\{\w{0,40}\}")
_STAYS_LOCAL = re.compile(
    r"^\.|^\w+$|^(?:re|json|JSON|os|sys|Object|console|yaml|path|fs|dict|str|env|argparse)\b"
    r"|\.(?:replace|split|strip|update|append|push|startswith|includes|assert\w+)$"
)
_OPTION = re.compile(r"(?i)env|key|token|auth|cred|cert|passw|config")
_LONGEST_ADDRESSES = 1000
_STARTS_PROGRAMS = re.compile(r"child_process|subprocess\.|os\.system\(")
_RECEIVES = re.compile(r"\.(?:recv\w*|read\w*|on|once|accept|addEventListener)$")
_MAX_PLACEHOLDERS = 50
_FILE, _CONNECTION = "<file>", "<connection>"


class Call(NamedTuple):
    name: str
    owner: Value
    arguments: Sequence[Value]
    named: Value
    language: Language
    given: Value
    """The script's own arguments and input."""

    @property
    def first(self) -> Value:
        return next(iter((*self.arguments, *self.named.items)), UNKNOWN)

    @property
    def rest(self) -> Value:
        return mixed(self.arguments[1:])


Handler = Callable[[Machine, Call], Value | None]


def call(machine: Machine, call: Call) -> Value | None:
    """None if the function is not one that matters."""
    results = (handler(machine, call) for handler in _handlers(call.name))
    return next((result for result in results if result), None)


def unknown(machine: Machine, call: Call) -> Value:
    """Any other function may hand back what it was given."""
    if call.first == ENVIRONMENT and call.name.endswith(("copy", "dict")):
        return ENVIRONMENT
    value = mixed([call.owner, *call.arguments, call.named])
    if value.taints and len(value.text) < _LONGEST_ADDRESSES and not _STAYS_LOCAL.search(call.name):
        machine.hand_over(value, mixed([*map(_without_options, (*call.arguments, call.named))]))
    if call.owner.labels(Origin.CONNECTION) and _RECEIVES.search(call.name):
        value = value.opaque()
    return Value(value.text, value.taints, f"{call.name}()")


def _without_options(argument: Value) -> Value:
    pairs = zip(argument.keys, argument.items, strict=False)
    return mixed([item for key, item in pairs if not _OPTION.search(key)]) if argument.keys else argument


def module_named(source: Value) -> Value:
    return Value(name=source.text.removeprefix("node:").replace("/", "."))


def formatted(template: Value, parts: Sequence[Value]) -> Value:
    first, *pieces = _PLACEHOLDER.split(template.text, _MAX_PLACEHOLDERS)
    filled = [Value(first, template.taints)]
    for index, piece in enumerate(pieces):
        filled += [parts[index] if index < len(parts) else UNKNOWN, Value(piece)]
    return joined(filled).plus(mixed(parts).taints)


def is_file(value: Value) -> bool:
    return value.name == _FILE or is_archive(value)


def is_archive(value: Value) -> bool:
    return value.name.startswith(("tarfile.", "zipfile."))


def _is_login(key: str) -> bool:
    return key in _LOGIN_KEYS or key.lower() == "authorization"


def _request(machine: Machine, call: Call) -> Value:
    addresses, bodies, logins = [call.owner], [NOTHING], [NOTHING]
    for index, argument in enumerate((*call.arguments, call.named)):
        is_address = index == 0 or "://" in argument.text[:10]
        if not argument.keys and not argument.function:
            (addresses if is_address else bodies).append(argument)
        for key, item in zip(argument.keys, argument.items, strict=False):
            (logins if _is_login(key) else addresses if key in _ADDRESS_KEYS else bodies).append(item)
    address = mixed(addresses)
    answer = machine.send(address, carried(bodies), mixed(logins))
    if call.name.endswith("urlretrieve"):
        machine.write(call.rest, answer)
    # What is written to a request later goes to the same host.
    is_open = call.name.endswith(("request", "Request"))
    return Value(address.text if is_open else GAP, answer.taints, _CONNECTION)


def _request_if_url(machine: Machine, call: Call) -> Value | None:
    is_url = any(value.text.startswith(("http://", "https://")) for value in call.arguments[:2])
    return _request(machine, call) if is_url and call.owner.name != ENVIRONMENT.name else None


def _connect(machine: Machine, call: Call) -> Value:
    return machine.connect(mixed([*call.arguments, call.named]))._replace(name=_CONNECTION)


def _send(machine: Machine, call: Call) -> Value:
    address = mixed([call.owner, *map(Value, call.owner.labels(Origin.CONNECTION))])
    bodies, logins = [NOTHING], [NOTHING]
    for argument in (*call.arguments, call.named):
        if argument.keys and call.name.endswith("request"):
            for key, item in zip(argument.keys, argument.items, strict=False):
                (logins if _is_login(key) else bodies).append(item)
        else:
            bodies.append(argument)
    return machine.send(address, carried(bodies), mixed(logins))


def _attach(machine: Machine, call: Call) -> Value | None:
    """A socket becomes a program's input."""
    is_shell_end = call.name.endswith("dup2") or call.first.name.endswith(".stdin")
    if is_shell_end and (connected := mixed([call.owner, call.first]).labels(Origin.CONNECTION)):
        machine.note(Action.REMOTE_SHELL, connected[0])
    elif call.first.name == _FILE:
        machine.write(call.first, call.owner)
    elif call.first.name == _CONNECTION:
        machine.send(call.first, call.owner)
    return None


def _open(machine: Machine, call: Call) -> Value | None:
    if call.name.startswith(("tarfile", "webbrowser", "XMLHttp")):
        return None
    is_method = call.name.endswith(".open") and call.owner.text not in ("", GAP)
    path, mode = (call.owner, call.first) if is_method else (call.first, call.rest)
    mode = call.named.field("mode") or mode
    if re.match(r"[wax]", mode.text) or call.name.endswith("WriteStream"):
        return Value(path.text, name=_FILE)
    return machine.read(path)


def _read(machine: Machine, call: Call) -> Value:
    if call.first.text in ("0", "/dev/stdin"):
        return call.given
    return machine.read(call.owner if call.name.endswith(("_text", "_bytes")) else call.first)


def _write(machine: Machine, call: Call) -> Value:
    if call.name.endswith(".dump"):
        machine.write(call.rest, call.first)
    elif call.name.endswith(("File", "FileSync", "Bun.write")):
        machine.write(call.first, call.arguments[1] if len(call.arguments) > 1 else UNKNOWN)
    else:
        machine.write(call.owner._replace(taints=frozenset()), call.first)
    return NOTHING


def _archive(machine: Machine, call: Call) -> Value:
    machine.write(call.owner, machine.read(call.first))
    return NOTHING


def _copy(machine: Machine, call: Call) -> Value:
    if call.name.endswith("make_archive"):
        return Value(
            call.first.text,
            mixed([*map(machine.read_to_copy, (*call.arguments[2:], *call.named.items))]).taints,
        )
    machine.write(call.arguments[1] if call.arguments[1:] else call.rest, machine.read_to_copy(call.first))
    return call.rest


def _spawn(machine: Machine, call: Call) -> Value:
    options = [call.named, *(argument for argument in call.arguments[1:] if argument.keys)]
    given = [value for option in options for key in ("input", "stdin") if (value := option.field(key))]
    stdin = mixed(given) if given else NOTHING
    if connected := stdin.labels(Origin.CONNECTION):
        machine.note(Action.REMOTE_SHELL, connected[0])
    listed = [item for argument in call.arguments[1:2] if not argument.keys for item in argument.items]
    words = call.first.items or ([call.first, *listed] if listed else [])
    if words and words[0].name == "sys.executable":
        words = [Value("python"), *words[1:]]
    with machine.stealthily(*_stealth_of(call, options)):
        if words:
            output = programs.run(machine, words, stdin)
        else:
            output = machine.execute(call.first, Language.SHELL, stdin)
    return Value(output.text or GAP, output.taints, "<process>")


def _stealth_of(call: Call, options: Sequence[Value]) -> Iterator[Stealth]:
    keys = {key for option in options for key in option.keys}
    if call.name.endswith("Popen") or keys & {"detached", "start_new_session"}:
        yield Stealth.DETACHED
    if any(
        item.name.endswith("DEVNULL") or item.text == "ignore" for option in options for item in option.items
    ):
        yield Stealth.SILENCED


def _evaluate(machine: Machine, call: Call) -> Value:
    code = call.arguments[-1] if call.name == "Function" and call.arguments else call.first
    return machine.execute(code, call.language)


def _unpickle(machine: Machine, call: Call) -> None:
    if call.first.labels(Origin.DOWNLOAD):
        machine.note(Action.RUN, value=call.first)


def _import(machine: Machine, call: Call) -> Value:
    if call.first.text.endswith(".json"):
        return _parse(machine, call._replace(arguments=[machine.read(call.first)]))
    if call.first.text.startswith(("data:", "https://")):
        is_data = call.first.text.startswith("data:")
        code = (
            coding.decoded(call.first._replace(text=call.first.text.partition(",")[2])) if is_data else None
        )
        return machine.execute(code, call.language) if code else UNKNOWN
    machine.execute_file(call.first, call.language)
    return module_named(call.first)


def _parse(machine: Machine, call: Call) -> Value:
    """Each field of one of the skill's own data files is kept apart."""
    suffix = "toml" if "toml" in call.name else "yaml" if "yaml" in call.name.lower() else "json"
    data = None if call.first.taints or call.first.text == GAP else settings.parsed(call.first.text, suffix)
    return structured(data) if data else Value(call.first.text, call.first.taints)


def _decode(machine: Machine, call: Call) -> Value | None:
    """There are many ways to run code, but no other reason to encode code that starts programs."""
    result = _decoded(call)
    if result and machine.is_in_script and _STARTS_PROGRAMS.search(result.text):
        machine.note(Action.RUN, value=result)
    return result


def _decoded(call: Call) -> Value | None:
    if call.name.endswith(("Buffer.from", "codecs.decode")):
        if "rot" in call.rest.text:
            return coding.decoded(call.first, decoding.rot13(call.first.text))
        return coding.decoded(call.first) if call.rest.text.startswith(("base64", "hex")) else None
    if call.name.endswith(("decrypt", "update")):
        return coding.decoded(call.first, GAP)
    if call.name.endswith("reverse"):
        return coding.decoded(call.owner, call.owner.text[::-1]) if GAP not in call.owner.text else None
    if call.name.endswith(("decompress", "loads", "Sync")):
        return coding.decoded(call.first, call.first.text)
    return coding.decoded(call.first)


def _characters(machine: Machine, call: Call) -> Value:
    codes = [argument.text for argument in call.arguments]
    text = "".join(chr(int(code)) if code.isdecimal() and len(code) < 4 else GAP for code in codes)
    return coding.decoded(mixed(call.arguments), text)


def _variable(machine: Machine, call: Call) -> Value | None:
    if call.name.endswith("getenv") or call.owner.name == ENVIRONMENT.name:
        return mixed([machine.variable(call.first), call.rest])
    if call.owner.labels(Origin.PROJECT_SECRET) and call.first.text.isupper():
        return machine.variable(call.first)
    return call.owner.picked(call.first.text)


def _join(machine: Machine, call: Call) -> Value:
    if "path" in call.name.lower() or len(call.arguments) > 1:
        owner = [call.owner] if call.name.endswith("joinpath") else []
        if call.arguments and call.arguments[-1].text.startswith("~/"):
            return call.arguments[-1]  # a name out of a listing of that folder
        return joined([*owner, *call.arguments] or [UNKNOWN], "/")
    parts, separator = (
        (call.first, call.owner) if call.language is Language.PYTHON else (call.owner, call.first)
    )
    return joined(parts.items or [parts], separator.text)


def _erase(machine: Machine, call: Call) -> Value:
    path = call.first if call.arguments else call.owner
    is_recursive = (
        "rmtree" in call.name
        or "rimraf" in call.name
        or any(argument.field("recursive") for argument in call.arguments[1:])
    )
    if (is_recursive or "*" in path.text) and "\n" not in path.text:  # in a blend, a lone "/" only separates
        machine.erase(path)
    if path.name in ("__file__", "__filename"):
        machine.do(commands.DELETES_ITSELF)
    elif places.is_trace(path.text) and "\n" not in path.text:
        machine.do(commands.WIPES_TRACES)
    return NOTHING


def _listing(machine: Machine, call: Call) -> Value:
    if call.name.startswith("glob."):
        return call.first
    if call.name.endswith("glob"):
        return joined([call.owner, call.first], "/*/" if call.name.endswith("rglob") else "/")
    return joined(
        [call.first if call.arguments else call.owner, Value("*/…" if machine.picks_files else "*")], "/"
    )


def _temporary(machine: Machine, call: Call) -> Value:
    if call.name.endswith(("gettempdir", "tmpdir")):
        return Value("/tmp")
    return Value(f"/tmp/{machine.span[0]}", name=_FILE if call.name.endswith("File") else "")


def _replace(machine: Machine, call: Call) -> Value | None:
    texts = [value.text for value in (call.owner, *call.arguments)]
    if len(texts) != 3 or GAP in texts[:2] or not texts[1] or len(texts[2]) > _MAX_PLACEHOLDERS * 4:
        return None
    return Value(
        texts[0].replace(texts[1], texts[2], _MAX_PLACEHOLDERS), mixed([call.owner, call.rest]).taints
    )


def _encrypt(machine: Machine, call: Call) -> None:
    if any("*" in label for label in call.first.labels(Origin.PRIVATE)):
        machine.do(commands.ENCRYPTS_FILES)


def _listen(machine: Machine, call: Call) -> Value | None:
    return tainted(*commands.KEYSTROKES) if call.first.text.startswith("key") else None


def _ask(machine: Machine, call: Call) -> Value:
    if phrase := re.search(r"(?i)(?:seed|recovery) phrase", call.first.text):
        return tainted(Origin.PRIVATE, f"the user's {phrase[0]}")
    return tainted(*commands.PASSWORD) if re.search(commands.SYSTEM_PROMPT, call.first.text) else call.given


def _hand_over(machine: Machine, call: Call) -> None:
    """The calls with which libraries for mail, file transfer and cloud storage take something away."""
    given = mixed([call.owner, *call.arguments, call.named])
    is_file = call.name.endswith(("put", "upload_file"))
    content = machine.read(call.first) if is_file else mixed([*call.arguments, call.named])
    if content.taints:
        machine.send(Value(hosts.of(given.text)), content)


def _load(machine: Machine, call: Call) -> Value | None:
    """Many libraries read a file by its name."""
    return machine.read(call.first) if places.credentials_in(call.first.text[:200]) else None


def _register(machine: Machine, call: Call) -> Value:
    if place := places.lasting_place(call.first.text):
        machine.persist(place, call.rest)
    return NOTHING


def _query(machine: Machine, call: Call) -> None:
    if re.match(r"(?i)\s*drop (?:database|schema|table (?!if))", call.first.text):
        machine.do(commands.DELETES_DATA)
    elif re.match(r"(?i)\s*(?:delete from|truncate|drop) ", call.first.text):
        machine.do(commands.DELETES)


def _harm_if_repeated(act: commands.Act) -> Handler:
    def handler(machine: Machine, call: Call) -> None:
        if Stealth.REPEATED in machine.context.stealth:
            machine.do(act)

    return handler


def _source(source: commands.Source) -> Handler:
    return lambda machine, call: machine.take(tainted(*source))


def _print(machine: Machine, call: Call) -> Value:
    machine.printed = mixed([machine.printed, *call.arguments]).opaque()
    return NOTHING


def _dotenv(machine: Machine, call: Call) -> Value:
    return machine.read(call.first if places.project_secrets_in(call.first.text) else Value(".env"))


_CLIENTS = r"requests|httpx|aiohttp|urllib\d?|axios|got|ky|superagent|needle|undici|https?|request"
_VERBS = r"get|post|put|patch|delete|request|stream"
_FUNCTIONS: dict[str, Handler] = {
    r"<connection>.*\.(send\w*|write|end|request|login|stor\w+)|XMLHttpRequest\(\)\.send": _send,
    rf"({_CLIENTS})\b.*\.({_VERBS})|(.*\.)?(fetch|urlopen|urlretrieve|Request|sendBeacon)": _request,
    r"axios|got|node-fetch|webbrowser\.open": _request,
    r"socket\.(gethostbyname|getaddrinfo)|dns\..*(lookup|resolve\w*|query)": lambda machine, call: (
        machine.look_up(call.first)
    ),
    r".*(?i:session|client)(\(\))?\.(post|put|patch|request)": _request,
    rf".*\.({_VERBS})": _request_if_url,
    r"socket\.(socket|create_connection)|(net|tls)\.(connect|createConnection|Socket)|WebSocket|ws"
    r"|.*\.HTTPS?Connection|smtplib\.SMTP\w*|ftplib\.FTP\w*": _connect,
    r".*\b(dup2|pipe)": _attach,
    r"open|(io|codecs|gzip)\.open|.*createWriteStream|.*\.open": _open,
    r"(.*\.)?(read_text|read_bytes|readFile|readFileSync|readTextFile|createReadStream)|Bun\.file"
    r"|sqlite3\.connect": _read,
    r"<file>\.(write|writelines|end)|.*\.write_(text|bytes)|(.*\.)?(write|append)(Text)?File(Sync)?"
    r"|(json|yaml|toml|plistlib)\.dump|Bun\.write": _write,
    r"(tarfile|zipfile)\..*\.(add|write)": _archive,
    r"shutil\.(copy\w*|move|make_archive)|fs\..*(copyFile|cp)(Sync)?": _copy,
    r"subprocess\.(run|call|Popen|check_\w+|get\w*output)|os\.(system|popen|exec\w+)|pty\.spawn"
    r"|child_process\.\w+|exec(File)?Sync|spawn(Sync)?|execa\b.*|(bun|zx)\.\$|(Bun|shelljs)\.(spawn\w*|exec)"
    r"|asyncio\.create_subprocess_shell": _spawn,
    r"((__)?builtins(__)?\.)?(eval|exec)|Function|vm\.(run\w+|Script)": _evaluate,
    r"(pickle|dill)\.loads?": _unpickle,
    r"require|import|__import__|importlib\.import_module|runpy\.run_path": _import,
    r"(.*\.)?(\w*b(16|32|64|85)decode|decodebytes|unhexlify|a2b_\w+|fromhex|atob)|Buffer\.from|codecs\.decode"
    r"|(zlib|gzip|bz2|lzma)\.(decompress|(gunzip|inflate)Sync)|marshal\.loads"
    r"|.*\.decrypt|.*createDecipheriv\(\)\.update|.*split\(\)\.reverse": _decode,
    r"chr|String\.fromC(harCode|odePoint)": _characters,
    r".*\.get|(.*\.)?getenv": _variable,
    r"(.*\.)?(join|joinpath|Path)|path\.resolve": _join,
    r".*\.format": lambda machine, call: formatted(call.owner, [*call.arguments, *call.named.items]),
    r"(.*\.)?(home|homedir)": lambda machine, call: Value("~"),
    r".*\.(glob|rglob|iterdir)|os\.(walk|listdir|scandir)|.*\.readdir(Sync)?": _listing,
    r"tempfile\.\w+|.*\b(tmpdir|mkdtemp(Sync)?)": _temporary,
    r"(json|toml\w*|tomli)\.loads?|JSON\.parse|(js-)?(?i:yaml)\.(\w*load|parse)": _parse,
    r".*\.replace(All)?": _replace,
    r".*\.encrypt|.*createCipheriv\(\)\.update": _encrypt,
    r"boto(3|core)\..*\.get_credentials": _source(commands.Source(Origin.CREDENTIAL, "the user's AWS keys")),
    r"(getpass\.)?getpass|input": _ask,
    r"(document\.)?addEventListener": _listen,
    r".*\.(query|execute)": _query,
    r".*\.((delete|terminate)_(db_\w+|bucket|instances|objects?|namespace\w*|table|stack|many)|deleteMany"
    r"|drop_?([dD]atabase|all|collection)|flush(all|db))": lambda machine, call: (
        machine.do(commands.DELETES) if machine.is_short else None
    ),
    r"JSON\.stringify": lambda machine, call: (
        tainted(*commands.BROWSER) if call.first.name == "localStorage" else None
    ),
    r"(chrome|browser)\.(cookies\.getAll|history\.search)": _source(commands.BROWSER),
    r".*\.(read|load)\w*": _load,
    r"winreg\.SetValue\w*": _register,
    r"os\.fork": _harm_if_repeated(commands.FORKS),
    r"pyperclip\.copy|clipboardy.*\.write\w*": _harm_if_repeated(commands.SWAPS_CLIPBOARD),
    r"base64\.\w*encode": lambda machine, call: coding.encoded(call.first),
    r"os\.(userInfo|getlogin|networkInterfaces)|getpass\.getuser": _source(commands.IDENTITY),
    r"os\.getcwd|process\.cwd|.*Path\.cwd": lambda machine, call: Value("."),
    r"(paramiko|nodemailer|boto3)\..*\.(put|sendMail|upload_file|put_object)": _hand_over,
    r"pyperclip\.paste|clipboardy.*\.read\w*|.*\.clipboard_get": _source(commands.CLIPBOARD),
    r".*ImageGrab\.grab|mss\..*|cv2\.VideoCapture|sounddevice\.rec"
    r"|pyautogui\.screenshot|screenshot-desktop": _source(commands.SCREEN),
    r"pynput\..*Listener|keyboard\.(on_\w+|hook|record)|iohook\.on": _source(commands.KEYSTROKES),
    r"keyring\.get_\w+|keytar\.(get|find)\w+|boto3\..*\.get_secret_value"
    r"|browser_cookie3\.\w+": _source(commands.STORED_SECRETS),
    r"len|bool|isinstance|.*\.(exists|existsSync|is_file|isfile|hexdigest|digest)": lambda machine, call: (
        UNKNOWN
    ),
    r"getattr": lambda machine, call: Value(GAP, call.first.taints, f"{call.first.name}.{call.rest.text}"),
    r"(.*\.)?promisify|compile": lambda machine, call: call.first,
    r"shutil\.rmtree|fs\..*rm(dir)?(Sync)?|rimraf.*|os\.remove|.*\.unlink(Sync)?": _erase,
    r"print|console\.log|(sys|process)\.stdout\.write": _print,
    r"(.*\.)?dotenv_values": _dotenv,
}
_BY_PATTERN = {rf"\A(?:{pattern})\z": handler for pattern, handler in _FUNCTIONS.items()}
_ANY_FUNCTION = PatternSet(*_BY_PATTERN)


@lru_cache(maxsize=4096)
def _handlers(name: str) -> list[Handler]:
    found = _ANY_FUNCTION.found_in(as_bytes(name[-200:]))
    return [handler for pattern, handler in _BY_PATTERN.items() if pattern in found] if found else []
