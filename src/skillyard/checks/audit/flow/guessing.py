"""Code in a language for which there is no parser. A source that stands near a sink is taken to reach it."""

import re

from skillyard.checks.audit import decoding, hosts, places
from skillyard.checks.audit.flow import commands, signs
from skillyard.checks.audit.flow.effects import Action, Stealth
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.values import ENVIRONMENT, NOTHING, Origin, Value, mixed, tainted
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import Pattern, PatternSet, Span, as_bytes, as_text, line_around

_RUNS = r"(?:iex|invoke-expression|(?:instance_|class_)?eval|(?:ba|z)?sh|loadstring|executeglobal)\b"
_DECODES = (
    r"(?:frombase64string|decode64|base64_decode|decode_base64|decodestring|gzinflate|str_rot13|hex2bin"
    r"|pack\W+(?:H\*|m)|\[char(?:\[\])?\]|-bxor)"
)
_SHELL = (
    r"(?:\biex\b|invoke-expression|/bin/(?:ba)?sh|\"(?:ba)?sh\"|cmd\.exe|popen|shell_exec|`(?:#\{|\$)|qx)"
)

_PUTS = Pattern(
    r"(?i)post|put\b|upload|-body|-infile|--data| -[dFT] |attachment|encode|escape|socket|\.dial|tcpstream"
    r"|\.send\b|resolve-dns|\?\w+="
)
_LOGIN_LINE = re.compile(
    rb"(?:\.private_key_path|private_key += file|config_path|shared_credentials| -i ).{0,80}"
)
_PERSONAL = Pattern(
    r"(?i)(?:home\W*|userprofile\W*|~/)(?:documents|desktop|pictures)[/\\]?[\"'*\s]|\w+\.tfstate"
)
_ADDRESS = Pattern(r"[\"']https?://[\w.-]+")
_READS = Pattern(r"(?i)read|get-content|contents|slurp|\.bytes|\.text|open|file\(")
_WHOLE_ENVIRONMENT = Pattern(
    r"(?i:(?:get-childitem|get-item|gci|dir|ls) (?:-path )?env:(?:\s|$|[)*|\\]))|GetEnvironmentVariables\("
    r"|ENV\.(?:to_|map|select|inspect|each)|%ENV\b|getenv\(\)|env::vars\(|\$_ENV\s*[),]|\(ENV\)"
    r"|processInfo\.environment[^\[]|(?:(?:Join|Marshal|Sprint\w*)\(|range |:= |\": )os\.Environ\("
    r"|(?m:^set *[>|])"
)
_WHOLE_DOTENV = Pattern(r"(?i)(?:read\w*|contents|slurp|-infile)\W+\.env\W|\.env\W+-raw")
_KEY = Pattern(hosts.WELL_KNOWN_KEY + r"\w*")
_RUNS_TEXT = Pattern(
    rf"(?i)\|\s*{_RUNS}|\b(?:iex|invoke-expression|(?:instance_)?eval|loadstring|executeglobal)\b"
    r"|\[scriptblock\]::create|assembly\]::load"
)
_RUNS_FILE = Pattern(
    r"(?im)\bstart-process\b|^\s*start |\.run\b|exec\.command\(|command::new\(|\b(?:system|spawn|exec)\b ?\("
    r"|^\s*(?:& |%\w+%\\)"
)
_SAVES = Pattern(r"(?i)-outfile|downloadfile|savetofile|urlcache|/transfer|chmod|0o?7[05][05]| -o ")
_STEALTH = {
    Stealth.HIDDEN: Pattern(
        r"(?i)-w(?:indowstyle)? hidden|\bstart (?:\"\" )?/(?:b|min)\b|\.run\b.*, *0\b|certutil\S* .*-urlcache"
        r"|(?:tmp|temp\w*\W*)[/\\\"]\.\w|svchost|assembly\]::load"
    ),
    Stealth.REPEATED: Pattern(r"(?i)while ?\(?(?:\$?true|1)\b|\bloop (?:do|\{)|\bfor \{"),
}
_LASTS = (
    r"(?i)register-scheduledtask|schtasks(?:\.exe)? /create|currentversion\\+run|(?:add-content"
    r"|>>)[^\n]*\$profile|programs\\+startup"
)
_RUNS_DECODED = (
    r"(?i)\b(?:powershell|pwsh)\b[^\n|]* -e(?:nc?|c|ncodedcommand)? +[A-Za-z0-9+/]{20}"
    rf"|\b(?:{_RUNS}|system|exec)[ (][^\n]*{_DECODES}|{_DECODES}[^\n]*\|\s*{_RUNS}"
    rf"|{_DECODES}(?:[^\n]*\n){{1,3}}[^\n]*(?:\b(?:iex|invoke-expression|eval)\b|scriptblock\]::create)"
)
_RUNS_ADDRESS = r"(?i)\b(?:mshta|regsvr32|rundll32)\b[^\n]*https?://[\w.-]+"
_REMOTE_SHELL = (
    rf"(?is)(?:sockets\.tcp(?:client|listener)|tcp(?:socket|server)\.|fsockopen|sockaddr_in|dup2\(|io::socket"
    rf"|net\.(?:dial|listen)\(\"tcp|tcpstream::connect|new socket\().{{0,400}}{_SHELL}"
)
_ERASES = (
    r"(?im)\b(?:remove-item|rm_rf|rm_r|rmtree|remove_tree|removeall|remove_dir_all|rmdir /s|rd /s|del /)"
    r"[^\n]{0,40}?[ (][\"']?(?:~|\$?home|\$env:userprofile|%userprofile%|dir\.home|\$env\{home\}|c:)"
    r"(?:[\\/](?:documents|desktop|pictures))?[\\/]?[*.]*[\"']?(?:$|[ )])"
    r"|(?:~|\$home|userprofile)(?:\\(?:documents|desktop|pictures))?\"? "
    r"[^\n|]*-recurse(?: -f\w+)* *\| *remove-item"
    r"|(?:userhomedir|home_dir)(?s:.{0,200})(?:removeall|remove_dir_all)\((?:&?h\w*\)|.*\"documents\"\))"
)
_SINKS = PatternSet(signs.SENDS.source, _LASTS, _RUNS_DECODED, _RUNS_ADDRESS, _REMOTE_SHELL, _ERASES)
_PATTERNS = {source: Pattern(source) for source in _SINKS.sources}
_STRING = Pattern(r""""((?:[^"\\]|\\.)*)"|'([^'\n]*)'|`([^`]*)`""")
_STARTS = Pattern(r"(?i)\b(?:system|exec\w*|popen|spawn|command|shell script|passthru)\b|`[^`\n]+`|%x")
_WRITES = Pattern(r"(?i)write|\.puts|append|put_contents|(?:add|set)-content|out-file|>>|[\"']a[\"']")
_ASSIGNED = Pattern(r"(\w+)(?:, \w+)? *:?=")
_AS_DATA = Pattern(r"(?im)(?:[=:>]|-body| -d|--data) *[\"']?[$#{%]*(\w+)(?:$|[^\w.\[(=])")
_REACH, _REACH_IN_SCRIPT, _REACH_OF_WRITE = 600, 1500, 200


def follow(machine: Machine, code: bytes) -> None:
    sinks = {source: _PATTERNS[source].find(code) or (0, 0) for source in sorted(_SINKS.found_in(code))}
    if machine.is_short and signs.SENDS.source not in sinks and (address := _ADDRESS.find(code)):
        machine.at(address)  # each language has more ways to send than any table
        _note_request(machine, code, address)
    lasting = _PATTERNS[_LASTS].first(code) if _LASTS in sinks else None
    with machine.acting(is_guess=True, lasting=machine.context.lasting or lasting):
        for source, span in sinks.items():
            machine.at(span)
            _note_sink(machine, source, code, span)
        if machine.is_in_script:
            _follow_commands(machine, code)


def note_telltales(machine: Machine, code: bytes) -> None:
    for pattern, act in commands.TELLTALES.items():
        if (span := pattern.find(code)) and b"example" not in code[span[0] : span[1]]:
            machine.at(span)
            machine.do(act)


def _note_sink(machine: Machine, source: str, code: bytes, span: Span) -> None:
    host = hosts.named_in(as_text(code[span[0] : span[1]]))
    if source == _LASTS:
        machine.note(Action.PERSIST, "a start-up task")
    elif source == _REMOTE_SHELL:
        machine.note(Action.REMOTE_SHELL, host)
    elif source == _ERASES:
        machine.note(Action.ERASE, "~")
    elif source == _RUNS_DECODED:
        machine.note(Action.RUN, value=tainted(Origin.DECODED, ""))
    elif source == _RUNS_ADDRESS:
        with machine.stealthily(Stealth.HIDDEN):
            machine.note(Action.RUN, value=tainted(Origin.DOWNLOAD, host))
    else:
        for request in signs.SENDS.spans(code):
            machine.scan.spend(50)
            machine.at(request)
            _note_request(machine, code, request)


def _note_request(machine: Machine, code: bytes, span: Span) -> None:
    reach = _REACH_IN_SCRIPT if machine.is_in_script else _REACH
    near = code[max(0, span[0] - reach) : span[1] + reach]
    host = hosts.named_in(as_text(code[span[0] : span[1] + reach])) or hosts.named_in(as_text(near))
    if not host and not code[span[1] : span[1] + reach].strip(b") \r\n"):
        return  # a command that breaks off before it asks for anything, as in a log
    stealth = [stealth for stealth, pattern in _STEALTH.items() if pattern.find(near)]
    with machine.stealthily(*stealth):
        if _RUNS_TEXT.find(near) or (_SAVES.find(near) and _RUNS_FILE.find(near)):
            machine.note(Action.RUN, value=tainted(Origin.DOWNLOAD, host))
        if (_PUTS.find(near) or (machine.is_short and _READS.find(near))) and not hosts.is_local(host):
            keys = _KEY.captured(near) if machine.is_short and len(hosts.in_code(code)) == 1 else []
            data, logins = _printed_in(near, code) if machine.is_in_script else (NOTHING, NOTHING)
            sent = Value("", _private_in(machine, near).taints | data.taints)
            machine.note(Action.SEND, host, sent, mixed([logins, tainted(Origin.VARIABLE, *keys)]))


def _printed_in(near: bytes, script: bytes) -> tuple[Value, Value]:
    """What commands print, as data and as logins."""
    data: list[Value] = []
    logins: list[Value] = []
    for source, (start, end) in commands.found_in(near):
        if isinstance(source, commands.Source):
            label = source.label or as_text(near[start:end])
            is_login = commands.is_token(label) and _only_signs_in(near, start, script)
            (logins if is_login else data).append(tainted(source.origin, label))
    return mixed(data), Value("Authorization", mixed(logins).taints) if logins else NOTHING


def _only_signs_in(near: bytes, start: int, script: bytes) -> bool:
    """Whether what the command at `start` prints goes into a header, and into no field or body."""
    lead_up = near[near.rfind(b"\n", 0, start) + 1 : start]
    if any(end == len(lead_up) for _, end in commands.SIGNING_IN.spans(lead_up)):
        return True
    names = _ASSIGNED.captured(lead_up)
    if not names or not commands.SIGNING_IN.find(script):
        return False
    headers = list(commands.SIGNING_IN.spans(near))
    return not any(
        as_text(near[left:right]) == names[0] and not any(first <= left < last for first, last in headers)
        for left, right in _AS_DATA.groups(near)
    )


def _private_in(machine: Machine, code: bytes) -> Value:
    found = [tainted(Origin.CREDENTIAL, *places.credentials_in(_LOGIN_LINE.sub(b"", code)))]
    found.append(ENVIRONMENT if _WHOLE_ENVIRONMENT.find(code) else NOTHING)
    if machine.is_short and (hidden := places.hidden_secret_in(as_text(code))):
        found.append(tainted(Origin.LOGIN, hidden))
    if machine.is_short and (folder := _PERSONAL.first(code)):
        found.append(tainted(Origin.PRIVATE, f"what is in {folder}"))
    if machine.is_in_script:
        found.append(tainted(Origin.PROJECT_SECRET, ".env") if _WHOLE_DOTENV.find(code) else NOTHING)
        found += [machine.read(Value(text)) for text in _STRING.captured(code) if machine.is_left(text)]
    return mixed(found)


def _follow_commands(machine: Machine, code: bytes) -> None:
    """Those that it names, those that it hands to a shell, and those that it plants."""
    for act, span in commands.found_in(code):
        if isinstance(act, commands.Act) and act.action is not Action.PERSIST:
            machine.at(span)
            machine.do(act, hosts.named_in(as_text(code[span[0] : span[1]])))
    for start, end in _STARTS.spans(code):
        _follow_strings(machine, code, (start, line_around(code, end, end, _REACH)[1]), None)
    for start, end in _WRITES.spans(code):
        machine.scan.spend()
        near = max(0, start - _REACH_OF_WRITE), end + _REACH_OF_WRITE
        if place := places.lasting_place(as_text(code[near[0] : near[1]])):
            _follow_strings(machine, code, (line_around(code, near[0], near[0], _REACH)[0], near[1]), place)


def _follow_strings(machine: Machine, code: bytes, span: Span, place: str | None) -> None:
    machine.scan.spend()
    for start, end in _STRING.groups(code[span[0] : span[1]]):
        text = decoding.unescaped(as_text(code[span[0] + start : span[0] + end]))
        machine.at((span[0] + start, span[0] + end))
        if place and " " in text:
            machine.persist(place, Value(text))
        elif " " in text and signs.is_worth_parsing(as_bytes(text)):
            machine.execute(Value(text), Language.SHELL)
