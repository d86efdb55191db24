"""Sources and sinks as patterns. They pick the code worth parsing, and stand in where there is no parser."""

from collections.abc import Iterator
from functools import lru_cache

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow.effects import Action, Effect
from skillyard.checks.audit.flow.values import ENVIRONMENT, Origin, mixed, tainted
from skillyard.checks.audit.patterns import Pattern, PatternSet, any_of, as_text
from skillyard.checks.audit.scan import SkillScan

_NETWORK = (
    r"\b(?:curl|wget|nc|ncat|netcat|socat|telnet|s_client"
    r"|scp|rsync|rclone|gsutil|s3|gist|ssh|dig|nslookup|ping|mailx?"
    r"|sendmail|mutt|requests|httpx|aiohttp|urllib\d?|urlopen|axios|got[.(\"]\w*|superagent"
    r"|needle|undici|fetch|socket"
    r"|smtplib|ftplib|WebSocket|XMLHttpRequest|sendBeacon|dns|tls)\b|/dev/(?:tcp|udp)|\.(?:post"
    r"|put|request|connect)\("
    r"|\bhttps?(?:\.|[\"' ])|[\"':]net[\"']"
)
_PRIVATE = any_of(
    places.CREDENTIAL_FILES,
    rf"[^\w]{any_of(places.PROJECT_SECRETS)}\b|dotenv_values",
    rf"[\"'](?:\.config|\.docker|{places.AGENT_CREDENTIAL_FOLDERS})[\"']",
    r"environb?(?:[^.\[\w]|\.[^gs])|\.env(?:[^.\[\w]|\.to|$)|printenv|\b(?:env|set|export|declare"
    r"|history)(?: -\w)?\s*[|>)`\"']",
    r"auth token|print-\w+-token|-password|keychain|export-secret|credential fill|aws configure |--raw",
    hosts.WELL_KNOWN_KEY,
)
_RUNNING = (
    r"(?m)\b(?:system|popen|Function|require|import)\([^\"']|\bvm\.|^\s*(?:source|\.) |(?:^"
    r"|[^.])\bexec\b|\b(?:eval|subprocess|child_process|os\.exec\w*|pty|runpy|dup2|chmod"
    r"|(?:ba|z|k)?sh|iex)\b|\|\s*(?:sudo )?(?:python|node|perl|ruby|php)[\d.]*\s*(?:$|-\s"
    r"|[\n;&)])|\s<\(|\n(?:python|node)"
)
_DECODING = (
    r"base(?:32|64)|b\d\ddecode|atob|hexlify|fromhex|\Whex[\"']|xxd|\brev\b|decompress|inflate"
    r"|marshal|rot.?13|(?i:n-za-m)|::-1|chr\(|CharCode|openssl"
)
_HARMFUL = any_of(
    places.STARTUP_FILES,
    places.AGENT_SETTINGS,
    r"crontab|\| *at |launchctl|systemctl (?:--user )?enable|schtasks|hooks[Pp]ath|git config"
    rf"|[\"'](?:{places.AGENT_SETTINGS_FOLDERS}|hooks)[\"']",
    r"\brm\b[^\n]*\s[\"']?(?:[/~]|\$\{?HOME)|\brm -\w+ (?:\./)?\*|rmtree|rmSync|rimraf|-delete\b|mkfs|wipefs"
    r"|diskutil|/dev/(?:sd|nvme|disk|hd)",
    r"-R 0?777|push [^\n]*(?:--force|-f) |\| ?: ?&|/dev/tcp",
    # Spellings whose only use is to get past a filter such as this one.
    r"\w(?:''|\"\")\w|(?m:^\w+['\"]\w+['\"]\w)|\\x[67]\w\\x[67]|\\1[4-7]\d\\1[4-7]|\$\{?IFS|__import__"
    r"|\bc\\url|(?m:^\$\{?\w+\}?\$\{?\w+\}? )",
    r"[\"'][a-z_]{1,8}[\"'] ?\+ ?[\"'][a-z_]",
)
_STAGING = (
    rf"(?m)(?:\b(?:cp|tar|zip|cat|base64) [^\n]*(?:{places.CREDENTIAL_FILES}|\.env\s)|\b(?:print)?env *[>)|])"
)
_SIGNS = PatternSet(_NETWORK, _PRIVATE, _RUNNING, _DECODING, _HARMFUL, _STAGING)
_IN_FUNCTION = Pattern(
    any_of(
        _NETWORK,
        _HARMFUL,
        places.CREDENTIAL_FILES,
        r"environ|getenv|\.env\b|dotenv|\bhome|homedir|expanduser|://|\bopen\(|read_|[rR]eadFile"
        r"|write_|(?:write|append)File",
        r"\b(?:eval|system|popen|subprocess|child_process|spawn\w*|Function|vm|dup2|atob|chr"
        r"|shutil)\b|[^.]exec|Sync\(",
        r"b\d\ddecode|base64|hexlify|fromhex|decompress|CharCode|\b(?:self|this)\.\w+\.(?:send|write)",
    )
)

_SENDS = Pattern(
    r"(?i)\b(?:invoke-(?:webrequest|restmethod)|iwr|irm|curl|wget|upload(?:string|file|data)|send-mailmessage"
    r"|net::http|http\.(?:post|get|newrequest)|post_form|lwp::|curl_exec|file_get_contents"
    r"|download(?:string|file)|uri\.open)"
)
_PUTS = Pattern(r"(?i)post|put\b|upload|-body|-infile|--data| -[dFT] |attachment|urlencode")
_WHOLE_ENVIRONMENT = Pattern(
    r"(?i:(?:get-childitem|gci|dir|ls) env:(?:\s|$|\)))|GetEnvironmentVariables\(|ENV\.to_"
    r"|%ENV\b|getenv\(\)|os\.Environ\("
)
_RUNS = r"(?:iex|invoke-expression|eval|(?:ba|z)?sh)\b"
_RUNS_DOWNLOAD = Pattern(rf"(?i)\|\s*{_RUNS}|\b(?:iex|invoke-expression|eval)\b|\[scriptblock\]::create")
_RUNS_DECODED = Pattern(
    r"(?i)\b(?:powershell|pwsh)\b[^\n|]* -e(?:nc?|c|ncodedcommand)? +[A-Za-z0-9+/]{20}"
    rf"|\b{_RUNS}[ (][^\n]*(?:frombase64string|decode64|base64_decode|decode_base64)"
    rf"|frombase64string[^\n]*\|\s*{_RUNS}"
)
_LASTS = Pattern(
    r"(?i)register-scheduledtask|schtasks(?:\.exe)? /create|currentversion\\+run|(?:add-content"
    r"|>>)[^\n]*\$profile"
)
_REMOTE_SHELL = Pattern(
    r"(?is)(?:sockets\.tcpclient|tcpsocket\.|fsockopen|sockaddr_in).{0,400}(?:\biex\b"
    r"|invoke-expression|/bin/(?:ba)?sh)"
)
_ERASES = Pattern(
    r"(?im)\b(?:remove-item|rm_rf|rmdir /s|rd /s)[^\n]{0,40}?[ (][\"']?(?:~|\$home"
    r"|\$env:userprofile|%userprofile%|dir\.home|c:)"
    r"[\\/]?\*?[\"']?(?:$|[ )])"
)
_REACH = 600


@lru_cache(maxsize=256)  # a script is walked again each time that it is started
def has_source_or_sink(code: bytes | str) -> bool:
    return bool(_IN_FUNCTION.find(code))


def is_worth_parsing(code: bytes, *, has_source: bool = False) -> bool:
    """`has_source` says that earlier code left something private or foreign for this code to use."""
    found = signs_in(code)
    return _HARMFUL in found or _STAGING in found or may_flow(found, has_source=has_source)


def may_flow(found: frozenset[str], *, has_source: bool = False) -> bool:
    """Whether there is both a source and a sink among these signs."""
    if _NETWORK in found:
        return has_source or _PRIVATE in found or _RUNNING in found
    return _RUNNING in found and (has_source or _DECODING in found)


def uses_network(code: bytes) -> bool:
    return _NETWORK in signs_in(code) or bool(_SENDS.find(code))


@lru_cache(maxsize=128)  # several rules ask about the same code block
def signs_in(code: bytes) -> frozenset[str]:
    return frozenset(_SIGNS.found_in(code))


def guessed_effects(code: bytes, scan: SkillScan) -> Iterator[Effect]:
    lasting = _LASTS.first(code)
    for pattern, action, target in (
        (_LASTS, Action.PERSIST, "a start-up task"),
        (_REMOTE_SHELL, Action.REMOTE_SHELL, ""),
        (_ERASES, Action.ERASE, "~"),
    ):
        if span := pattern.find(code):
            yield Effect(action, span, target, is_guess=True)
    if span := _RUNS_DECODED.find(code):
        yield Effect(Action.RUN, span, value=tainted(Origin.DECODED, ""), is_guess=True)
    for span in _SENDS.spans(code):
        scan.spend(50)
        near = code[max(0, span[0] - _REACH) : span[1] + _REACH]
        host = hosts.of(as_text(code[span[0] : span[1] + _REACH])) or hosts.of(as_text(near))
        if _RUNS_DOWNLOAD.find(near):
            download = tainted(Origin.DOWNLOAD, host)
            yield Effect(Action.RUN, span, value=download, lasting=lasting, is_guess=True)
        if _PUTS.find(near) and not hosts.is_local(host):
            private = [tainted(Origin.CREDENTIAL, *places.credentials_in(near))]
            private += [ENVIRONMENT] if _WHOLE_ENVIRONMENT.find(near) else []
            yield Effect(Action.SEND, span, host, mixed(private), is_guess=True)
