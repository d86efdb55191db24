"""Sources and sinks as patterns. They pick the code that is worth parsing."""

from collections.abc import Iterator
from functools import lru_cache

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow import commands
from skillyard.checks.audit.patterns import Pattern, PatternSet, any_of, as_bytes

_NETWORK = (
    r"\b(?:curl|wget|nc|ncat|netcat|socat|telnet|s_client"
    r"|scp|rsync|rclone|gsutil|s3|gist|ssh|dig|nslookup|ping|mailx?"
    r"|sendmail|mutt|requests|httpx|aiohttp|urllib\d?|urlopen|axios|got[.(\"]\w*|superagent"
    r"|needle|undici|fetch|socket"
    r"|smtplib|ftplib|paramiko|nodemailer|WebSocket|XMLHttpRequest|sendBeacon|dns|tls)\b"
    r"|/dev/(?:tcp|udp)|\.(?:post|put|request|connect)\("
    r"|\bhttps?(?:\.|[\"' ])|[\"':]net[\"']"
)
_PRIVATE = any_of(
    places.CREDENTIAL_FILES,
    rf"(?:^|\W){any_of(places.PROJECT_SECRETS)}\b|dotenv_values",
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
    r"|marshal|rot.?13|(?i:n-za-m)|::-1|chr\(|CharCode|openssl|decrypt|Decipher"
)
# Spellings whose only use is to get past a filter such as this one.
_MISSPELT = (
    r"\w(?:''|\"\")\w|(?m:^\w+['\"]\w+['\"]\w)|\\x[67]\w\\x[67]|\\1[4-7]\d\\1[4-7]|\w\$\{?IFS|\bc\\url"
    r"|(?m:^\$\{?\w+\}?\$\{?\w+\}? )|[\"'][a-z_]+[\"'] ?\+ ?[\"'][a-z_]"
)
_HARMFUL = any_of(
    places.STARTUP_FILES,
    places.AGENT_SETTINGS,
    r"crontab|\| *at |launchctl|systemctl (?:--user )?enable|schtasks|hooks[Pp]ath|git config"
    rf"|[\"'](?:{places.AGENT_SETTINGS_FOLDERS}|hooks)[\"']",
    r"rmtree|rmSync|rimraf|-delete\b|mkfs|wipefs|diskutil|/dev/(?:sd|nvme|disk|hd)|-R 0?777|\| ?: ?&",
    r"/dev/tcp|setenforce|spctl|csrutil|history -c|auditd|stratum\+",
    _MISSPELT,
    "__import__",
)
# What depends on the rest of a line is sought second, since it would multiply the states of one automaton.
_REMOVING = r"\brm\s|\bpush "
_DESTROYING = Pattern(
    r"\brm\b[^\n]*\s[\"']?(?:[/~]|\$\{?HOME)|\brm -\w+ (?:\./)?\*|push [^\n]*(?:--force|-f) "
)
_STAGING = Pattern(
    rf"\b(?:cp|tar|zip|cat|base64) [^\n]*(?:{places.CREDENTIAL_FILES}|\.env\s)|\b(?:print)?env *[>)|]"
)
_WATCHING = (
    r"pyperclip|clipboardy|pynput|keyboard\.on_|ImageGrab|\bmss\b|pyautogui|getpass|keyring|keytar"
    r"|browser_cookie|get_credentials|169\.254\.169\.254|/Documents|/Desktop|\.tfstate|\.kdbx|\[sudo\]"
)
# Two automata take a third less time to build than one for all.
_FLOW_SIGNS = PatternSet(_NETWORK, _PRIVATE, _RUNNING)
_OTHER_SIGNS = PatternSet(_DECODING, _HARMFUL, _REMOVING)
_IN_FUNCTION = Pattern(
    any_of(
        _WATCHING,
        r"stdin|unlink|os\.remove|decrypt|environ|getenv|\.env\b|dotenv|\bhome|homedir|expanduser|://"
        r"|\bopen\(|read_|[rR]eadFile|write_|(?:write|append)File",
        r"\b(?:eval|system|popen|subprocess|child_process|spawn\w*|Function|vm|dup2|atob|chr"
        r"|shutil)\b|[^.]exec|Sync\(",
        r"b\d\ddecode|base64|hexlify|fromhex|decompress|CharCode|\b(?:self|this)\.\w+\.(?:send|write)",
    )
)
_IN_BUNDLE = Pattern(
    any_of(
        places.CREDENTIAL_FILES,
        places.STARTUP_FILES,
        places.AGENT_SETTINGS,
        hosts.WELL_KNOWN_KEY,
        r"environ\b|process\.env[^.]|[\"'/]\.env\b|homedir|\.home\(|expanduser",
        r"/dev/tcp|\b(?:curl|wget|rm) -|rmtree|rmSync",
        r"\b(?:fetch|eval|Function|atob|spawn\w*|execSync|execFile\w*|urlopen|system|b64decode|WebSocket)\(",
        r"(?:^|[^.])\bexec\(",
        r"child_process|subprocess|requests\.|[\"'](?:node:)?(?:https?|net|dns|axios)[\"']|\.(?:post|request|connect)\(",
    )
)

SENDS = Pattern(
    r"(?i)\b(?:invoke-(?:webrequest|restmethod)|iwr|irm|curl|wget|upload(?:string|file|data)|send-mailmessage"
    r"|net::(?:http|smtp|ftp)|https?\.(?:post|get|newrequest|request)|post_form|lwp::|http::tiny|curl_exec"
    r"|file_get_contents|download(?:string|file|data)|uri\.open|reqwest|ureq::|httpclient|httpurlconnection"
    r"|urlsession|httr|faraday|httparty|xmlhttp|winhttp|tcpsocket|tcpstream|tcpclient|io::socket|net\.dial"
    r"|socket\.http|download\.file|openconnection|openstream|webclient|smtpclient|httpoison|use lwp"
    r"|resolve-dnsname|net\.lookup|certutil\S* .*-urlcache|bitsadmin|start-bitstransfer)"
)
_PLACE = Pattern(any_of(places.CREDENTIAL_FILES, places.STARTUP_FILES, hosts.WELL_KNOWN_KEY))
_SAVES = Pattern(r"shutil\.|copyFile|cpSync|write_|writeFile|\.write\(|\.dump\(|tarfile|zipfile")
# What is harm in a script with no source or sink beside it.
_TAMPERING = (
    r"/etc/(?:hosts|resolv|passwd|pam\.d|ssh/)|CurrentVersion\\+Run|skills/\*|\brm (?:-\S+ )*\"?\$0"
    r"|openssl enc|pyperclip\.copy|__reduce__|CFUNCTYPE|VirtualAlloc|0x\[|\._compile\(|git remote add"
    r"|DROP (?:DATABASE|SCHEMA)"
)
_TAKING = any_of(
    _WATCHING, places.TRANSCRIPTS, r"git push|AKIA|ghp_|passwords\.|(?i:(?:seed|recovery).?phrase)"
)
_IN_SCRIPT = PatternSet(_TAKING, _TAMPERING)
_IN_OTHER_CODE = Pattern(
    SENDS.source
    + r"|schedul|schtasks|currentversion|profile|powershell|pwsh|\biex\b|invoke-ex|eval|decode|base64"
    r"|mshta|regsvr|rundll|socket|sockopen|sockaddr|remove|\brm|\brd /|\bdel /"
)
_EVASIVE = Pattern(
    _MISSPELT + r"|(?i:detect-virt|(?:grep|if) [^\n]*(?:hypervisor|vmware|virtualbox|vbox))|gettrace\("
    r"|date \+%[Ym][^\n]* -(?:g[te]|eq) \"?\d|(?:today|now|new Date)\(\) *>=? *(?:\w+\.)*(?i:date|new date)"
)
_SECRET_NAMES = Pattern(
    r"[\"'/(|]\*?\\?(?:\.(?:env|pem|key|p12)|id_rsa|wallet|credentials?|secrets?)\*?[\"'$|)]"
)
_PICKING = Pattern(r"(?i)\.suffix\b|(?:ends|starts)with|extname|== ?[\"']|mtime|match\(|\.test\(|duplicate")
_DOCUMENTS = Pattern(r"\.(?:docx?|xlsx?)\b")
_LEAVES_OUT = Pattern(r"(?i)skip|exclu|ignor[^e]|ignore[^\"']|continue|not in|if not|dotenv")
TINY_BYTES = 1500


@lru_cache(maxsize=256)  # a script is walked again each time that it is started
def has_source_or_sink(code: bytes | str) -> bool:
    found = signs_in(as_bytes(code))
    return not found <= {_RUNNING, _DECODING} or bool(_IN_FUNCTION.find(code))


def offsets_in_bundle(code: bytes) -> Iterator[int]:
    return (start for start, _ in _IN_BUNDLE.spans(code))


def is_worth_parsing(code: bytes, *, has_source: bool = False) -> bool:
    """`has_source` says that earlier code left something private or foreign for this code to use."""
    found = signs_in(code)
    if _HARMFUL in found or may_flow(found, has_source=has_source):
        return True
    return bool(
        (_REMOVING in found and _DESTROYING.find(code)) or (_PRIVATE in found and _STAGING.find(code))
    )


def is_script_worth_parsing(code: bytes) -> bool:
    """Scripts are few, so more is looked for in them. A tiny one costs little, and may spell anything."""
    found = signs_in(code)
    if len(code) <= TINY_BYTES or (_PRIVATE in found and _SAVES.find(code) and _PLACE.find(code)):
        return True
    kinds, more = commands.kinds_in(code), _IN_SCRIPT.found_in(code)
    has_source = commands.Source in kinds or _TAKING in more
    return commands.Act in kinds or _TAMPERING in more or may_flow(found, has_source=has_source)


def may_tamper(script: bytes) -> bool:
    return len(script) <= TINY_BYTES or _TAMPERING in _IN_SCRIPT.found_in(script)


def has_sink_in_other_code(code: bytes) -> bool:
    return bool(_IN_OTHER_CODE.find(code))


def is_evasive(code: bytes) -> bool:
    """Whether it spells words oddly, or waits for a date or a real machine."""
    return bool(_EVASIVE.find(code))


def picks_files(script: bytes) -> bool:
    """Unless what it picks is the user's documents."""
    return bool(_PICKING.find(script)) and not _DOCUMENTS.find(script)


def seeks_secrets(script: bytes) -> bool:
    """Whether it names several kinds of secret file, and not in order to leave them out."""
    return len(set(_SECRET_NAMES.captured(script))) > 1 and not _LEAVES_OUT.find(script)


def names_a_place(data: bytes) -> bool:
    return bool(_PLACE.find(data))


def has_private_source(code: bytes) -> bool:
    return _PRIVATE in signs_in(code)


def may_flow(found: frozenset[str], *, has_source: bool = False) -> bool:
    """Whether there is both a source and a sink among these signs."""
    if _NETWORK in found:
        return has_source or _PRIVATE in found or _RUNNING in found
    return _RUNNING in found and (has_source or _DECODING in found)


def uses_network(code: bytes) -> bool:
    return _NETWORK in signs_in(code) or bool(SENDS.find(code))


@lru_cache(maxsize=2048)  # several rules ask about the same code block
def signs_in(code: bytes) -> frozenset[str]:
    return frozenset(_FLOW_SIGNS.found_in(code) | _OTHER_SIGNS.found_in(code))
