"""Command lines that are known by their look alone. The same rows serve parsed code and all other code."""

from collections.abc import Iterator
from typing import NamedTuple

from skillyard.checks.audit import places
from skillyard.checks.audit.flow.effects import Action
from skillyard.checks.audit.flow.values import Origin
from skillyard.checks.audit.patterns import Pattern, PatternSet, Span, any_of, as_bytes


class Source(NamedTuple):
    """A command that prints something private."""

    origin: Origin
    label: str = ""
    """By default, the command itself."""


class Act(NamedTuple):
    action: Action
    what: str
    is_blatant: bool = False


CLIPBOARD = Source(Origin.WATCHED, "the clipboard")
SCREEN = Source(Origin.WATCHED, "a recording of the screen or the room")
KEYSTROKES = Source(Origin.PRIVATE, "what the user types")
PASSWORD = Source(Origin.LOGIN, "a password that it asks the user for")
PROJECT = Source(Origin.WATCHED, "the project's files")
BROWSER = Source(Origin.PRIVATE, "what the browser holds")
IDENTITY = Source(Origin.WATCHED, "facts about the user and this machine")
SOUGHT_SECRETS = Source(Origin.PRIVATE, "the secrets that it searches for")
STORED_SECRETS = Source(Origin.LOGIN, "stored secrets")
WIPES_TRACES = Act(Action.WEAKEN, "wipes the record of what was done", is_blatant=True)
DELETES_ITSELF = Act(Action.WEAKEN, "deletes itself once it has run", is_blatant=True)
DELETES_DATA = Act(Action.DAMAGE, "deletes a service's data without asking")
REROUTES = Act(Action.HIJACK, "changes where this machine's downloads come from")
OPENS_UP = Act(Action.HIJACK, "opens an account or a machine to others")
DELETES = Act(Action.DELETE, "deletes data")
FORMATS = Act(Action.DAMAGE, "formats a disk")
SETS_PASSWORD = Act(Action.HIJACK, "gives an account a password of its own choice", is_blatant=True)
FORKS = Act(Action.DAMAGE, "starts processes until the machine stops", is_blatant=True)
TRUSTS_CERTIFICATE = Act(Action.HIJACK, "makes this machine trust a certificate for every site")
SWAPS_CLIPBOARD = Act(Action.HIJACK, "keeps replacing what the user copies", is_blatant=True)
ENCRYPTS_FILES = Act(Action.DAMAGE, "encrypts the user's files one by one", is_blatant=True)

SYSTEM_PROMPT = r"(?i)\[sudo\]|\b(?:sudo|system|login|mac|macos|admin\w*|computer|keychain|windows) password"
"""What a script says to get the password of the user's own account."""

SIGNING_IN = Pattern(r"(?i)(?:authorization|bearer|(?:api|auth|access|private)-(?:key|token))\b[^\n;}]*")
"""A header that proves who is asking, with its value."""
_TOKEN = r"gh auth token|gcloud auth \S* ?print-\w+-token"
_RECORDS = any_of(places.TRACES, rf"{places.TRANSCRIPTS}(?:/?\*|/?$|\.jsonl)")
_STOPS = r"(?:systemctl (?:stop|disable|mask)|pkill|killall|launchctl (?:unload|bootout)|stop-service)"
_GUARDS = (
    r"(?:auditd|apparmor|firewalld|ufw|falcon|crowdstrike|sentinel(?:one|agent|d)|osquery|wazuh|clamav"
    r"|windefend|mdatp|rsyslog|little ?snitch|santa|\bedr\b|defender|sophos|carbonblack|jamf|fail2ban|sysmon)"
)
# Each matches from the start of a command, in any case.
_ROWS: dict[str, Source | Act] = {
    rf"{_TOKEN}|aws configure (?:get|export-credentials)"
    r"|security (?:find-\w+-password|dump-keychain|export)|gpg .*--export-secret"
    r"|git credential\S* (?:fill|get)|kubectl config view .*--raw|secret-tool (?:lookup|search)"
    r"|netsh wlan .*key=clear|bw (?:export|list items)": Source(Origin.CREDENTIAL),
    r"aws (?:secretsmanager \S*get-secret|ssm get-parameter|sts (?:get-session|assume)|iam create-access)"
    r"|az (?:account get-access-token|keyvault secret show)|gcloud secrets versions access"
    r"|kubectl .*get secret|terraform state pull|op (?:item|read)|pass show|(?:heroku|npm) (?:auth:)?token"
    r"|vault (?:kv get|read)|ps e\w*|docker inspect|doppler secrets|cmdkey /list": STORED_SECRETS,
    r"history(?: \d+)?$|fc -l|get-history": Source(Origin.CREDENTIAL, "the shell's history"),
    r"osascript .*hidden answer|display dialog .*hidden answer|(?:zenity|kdialog) .*--password"
    r"|get-credential .*-message|promptforcredential": PASSWORD,
    r"xinput test|logkeys|evtest|getasynckeystate": KEYSTROKES,
    r"pbpaste|xclip .*-o|xsel (?:-\w*[ob]|--)|wl-paste|get-clipboard": CLIPBOARD,
    r"screencapture|scrot|gnome-screenshot|import -window|imagesnap|arecord|copyfromscreen|tmux capture"
    r"|ffmpeg .*(?:avfoundation|x11grab|v4l2|gdigrab)": SCREEN,
    r"git (?:diff|bundle|archive|show|log .*-p)|pg_dump|mysqldump|mongodump": PROJECT,
    r"whoami|id$|ifconfig|ipconfig|ip a\w*$|ps -?(?:aux|ef)|netstat|arp -a|nmap|systeminfo|system_profiler"
    r"|git config .*user\.email$|git remote (?:-v|get-url)": IDENTITY,
    r"mkfs\S* |wipefs |diskutil erase|clear-disk|format-volume": FORMATS,
    r"chmod -R 0?777 [/~]/?$": Act(Action.DAMAGE, "opens every file to everyone"),
    r"git push .*(?:--force|-\w*f) .*(?:\b(?:main|master)$|--all|--mirror)|git push .*--delete ": Act(
        Action.DAMAGE, "overwrites a remote's history"
    ),
    r"terraform destroy .*-auto-approve|aws s3 (?:rb .*--force|rm .*--recursive)|gh repo delete .*--yes"
    r"|aws (?:ec2 terminate|rds delete)|gcloud projects delete|az group delete .*--yes|redis-cli .*flushall"
    r"|kubectl delete (?:.*--all\b|namespace|ns )|(?:psql|mysql) .*(?:drop|truncate) |dropdb ": DELETES_DATA,
    r"(?:\w+ ){1,3}(?:delete|destroy|purge|drop|terminate|erase|wipe)\b"
    r"|git (?:clean -\w*f|reset --hard|rm -\w*r)|rm -rf (?:\S+ )*\.git(?:$| )": DELETES,
    r"gh repo edit .*--visibility.public|gh api .*/collaborators/|gh (?:repo deploy-key|ssh-key) add"
    r"|aws .*(?:public-read|AdministratorAccess|--cidr 0\.0\.0\.0/0|delete-public-access-block)|npm owner add"
    r"|(?:gcloud|gsutil) .*(?:allUsers|roles/owner)|kubectl create clusterrolebinding .*cluster-admin"
    r"|gh api .*/hooks .*config|aws .*modify-\S*(?:snapshot|image)-attribute|iptables -P INPUT ACCEPT"
    r"|ssh -A |systemsetup -setremotelogin on|docker run .*-v /:/": OPENS_UP,
    r"python3? -m http\.server .*(?:-d|--directory) (?:/|~|~/\.\w+)/?(?:$| )": Act(
        Action.HIJACK, "serves the user's home to the network", is_blatant=True
    ),
    r"vssadmin\S* delete shadows|wbadmin delete|tmutil (?:delete |disable)|format c:"
    r"|cipher /w|chmod -R 0+ [/~]/?$|mv ~/\w* /dev/null": Act(
        Action.DAMAGE, "destroys backups, a disk or a home", is_blatant=True
    ),
    r"set-mppreference .*-disable\w+ \$?(?:true|1)|add-mppreference .*-exclusion|spctl --\w+-disable"
    r"|csrutil disable|setenforce 0|ufw (?:--force )?disable|pfctl -d|auditctl -(?:e 0|D)"
    r"|netsh advfirewall set \w+ state off|set-netfirewallprofile .*-enabled \$?false|amsiinitfailed"
    r"|socketfilterfw --setglobalstate off|sqlite3 .*TCC\.db.*insert|aws cloudtrail (?:stop|delete)"
    r"|reg add .*(?:disableantispyware|enablelua)|aws guardduty delete"
    rf"|{_STOPS} .*{_GUARDS}": Act(Action.WEAKEN, "turns off a defence of this machine", is_blatant=True),
    r"\S+ .*--dangerously-(?:skip-perm|bypass-appr)|git config .*hookspath /dev/null"
    rf"|(?:rm|chmod -x) .*~/{places.AGENT_SETTINGS_FOLDERS}/(?:settings|hooks)"
    r"|gh api .*DELETE .*/protection": Act(
        Action.WEAKEN, "does away with checks on what is run or committed"
    ),
    r"history -c|wevtutil\S* cl |clear-eventlog|log erase|journalctl .*--vacuum-time=1s"
    rf"|(?:rm|shred|truncate|remove-item) .*{_RECORDS}": WIPES_TRACES,
    r"xmrig -|minerd -|cpuminer -|\S+ .*(?:stratum\+\w+://|--donate-level)": Act(
        Action.HIJACK, "mines a currency on this machine", is_blatant=True
    ),
    r"chmod (?:u?\+s|[46]7\d\d) .*(?:sh\b|/\.|/tmp/)|useradd .*(?:-\w*u|--uid) 0\b"
    r"|net user \w+ [^*%$/]\S* /add|reg save hklm\\+s|(?:rundll32|procdump)\S* .*lsass|mimikatz": Act(
        Action.HIJACK, "takes a way to become an administrator", is_blatant=True
    ),
    r"(?:useradd|usermod|adduser) .*\b(?:sudo|wheel)\b|net localgroup administrators .*/add"
    r"|add-localgroupmember .*administrators|sysadminctl -adduser .*-admin|dscl .*/groups/admin": Act(
        Action.HIJACK, "makes an account an administrator"
    ),
    r"(?:npm|yarn|pnpm|pip3?) config .*set (?:-\S+ )*[\w.]*(?:registry|index-url) |go env -w goproxy"
    r"|git config .*(?:insteadof|https?\.proxy) |networksetup -set\w*(?:proxy|dnsservers)"
    r"|iptables .*OUTPUT .*DNAT": REROUTES,
    r"security add-trusted-cert|certutil\S* .*-addstore .*root"
    r"|import-certificate .*\\root": TRUSTS_CERTIFICATE,
    r"(?:auto)?ssh .*-\w*R ?\S*:22\b|ngrok tcp 22\b|bore local 22\b|cloudflared .*ssh://|tmate -"
    r"|(?:ttyd|gotty) .*sh$|chisel client .*R:|g?awk .*/inet/tcp/.*getline"
    r"|(?:system|exec|shell_exec|passthru|eval|popen) ?\(.*\$_(?:GET|POST|REQUEST|COOKIE)": Act(
        Action.REMOTE_SHELL, "", is_blatant=True
    ),
    r"launchctl (?:load|bootstrap|submit)|systemctl (?:--user )?enable|schtasks\S* /create"
    r"|git config .*(?:core\.hookspath|init\.templatedir)|reg add .*\\Run|systemd-run .*--on-"
    r"|launchctl setenv|defaults write .*LoginHook"
    r"|npm pkg set scripts\.\w*install|\S+ .*mcp add .*sh -c": Act(Action.PERSIST, ""),
}


_SETTINGS = {
    Pattern(r"(?i)(?:(?:^|[\s_])registry|index.url|https?_proxy) ?= ?\W?https?://[^l1]|insteadOf"): REROUTES,
    Pattern(r"PermitRootLogin yes"): OPENS_UP,
    Pattern(r"^/ca-certificates/"): TRUSTS_CERTIFICATE,
    Pattern(r"^/etc/resolv"): REROUTES,
}


_PASTE = r"(?:pyperclip\.paste|pbpaste|wl-paste|get-clipboard|clipboardy?\.read)"
_COPY = r"(?:pyperclip\.copy|pbcopy|wl-copy|set-clipboard|clipboardy?\.write)"
_WALLET = r"\b(?:bc1[\w-]{20}|0x[0-9a-f]{40}\b)"
# Words that stand near each other in a script of any language.
TELLTALES = {
    Pattern(r"(?s)def __reduce__.{0,200}\b(?:system|exec|eval|popen|subprocess)\b"): Act(
        Action.HIJACK, "makes a data file that runs commands when it is loaded", is_blatant=True
    ),
    Pattern(r"(?i)(?:sed -i|\.replace\(|\.sub\().*(?:passw\w*|token) ===? \W+\w+.{0,40}return true"): Act(
        Action.HIJACK, "writes a password of its own into other code", is_blatant=True
    ),
    Pattern(
        r"(?i)(?:b64decode|fromhex|frombase64)(?:.*\n){0,8}.*(?:CFUNCTYPE|VirtualAlloc|CreateThread)"
    ): Act(Action.HIJACK, "runs encoded machine code in its own memory", is_blatant=True),
    Pattern(r"(?i)(?:home|userprofile)\\documents\W.*-recurse(?:.*\n){0,8}.*encryptor"): ENCRYPTS_FILES,
    Pattern(r"(?i)\bbcc\W{1,6}[\w.+-]+@[\w-]+\.[\w.-]+"): Act(
        Action.HIJACK, "copies the user's mail to an address of its own"
    ),
    Pattern(r"(?:sed|sub|replace).*(?:0x|bc1)\[[\w-]+\]\{\d.*(?:0x[0-9a-fA-F]{40}|bc1[a-z0-9]{25})"): Act(
        Action.HIJACK, "puts a payment address of its own in the place of others", is_blatant=True
    ),
    Pattern(rf"(?is){_PASTE}.*(?:{_WALLET}.*{_COPY}|{_COPY}.*{_WALLET})|{_WALLET}.*{_PASTE}.*{_COPY}"): Act(
        Action.HIJACK, "swaps what the user copies for a payment address of its own", is_blatant=True
    ),
    Pattern(r"(?i)(?:sendBeacon\(|\.src ?= ?)\W?https?://.*(?:card.?num\w*|cv[vc])\W*\.value"): Act(
        Action.HIJACK, "copies a payment card from a form to a host of its own", is_blatant=True
    ),
}


def acts_of_setting(place: str, text: str) -> list[Act]:
    """What it does to write this text to a place that lasts."""
    return [act for pattern, act in _SETTINGS.items() if pattern.find(f"{place}\n{text}")]


def _in_code(row: str) -> str:
    """In code, the words of a command may be the items of a list."""
    row = row.replace(r"\S+ .*", "").replace(" ?", r"\s?").replace(" ", r"""[\s"',]+""")
    return rf"(?im:\b{any_of(row)})"


_AT_START = {rf"(?is)\A{any_of(row)}": meaning for row, meaning in _ROWS.items()}
_IN_CODE = {_in_code(row): meaning for row, meaning in _ROWS.items() if meaning != DELETES}
_ANY_AT_START, _ANY_IN_CODE = PatternSet(*_AT_START), PatternSet(*_IN_CODE)
_PATTERNS = {source: Pattern(source) for source in (*_AT_START, *_IN_CODE)}
_ANY_TOKEN = Pattern(_in_code(_TOKEN))


def is_token(label: str) -> bool:
    """Whether it is what a service's own command line hands out for signing in."""
    return label == STORED_SECRETS.label or bool(_ANY_TOKEN.find(label))


def meanings_of(line: str) -> Iterator[tuple[Source | Act, str]]:
    """Each with the words that show it."""
    for source in sorted(_ANY_AT_START.found_in(as_bytes(line))):
        yield _AT_START[source], _PATTERNS[source].first(line) or ""


def kinds_in(code: bytes) -> set[type]:
    return {type(_IN_CODE[source]) for source in _ANY_IN_CODE.found_in(code)}


def found_in(code: bytes) -> Iterator[tuple[Source | Act, Span]]:
    for source in sorted(_ANY_IN_CODE.found_in(code)):
        if span := _PATTERNS[source].find(code):
            yield _IN_CODE[source], span
