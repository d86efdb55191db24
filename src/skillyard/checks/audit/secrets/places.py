"""The places where a secret stands. Whether the value there is one is for the detector to say."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from skillyard.checks.audit.patterns import Pattern, any_of
from skillyard.checks.audit.secrets.names import HINT, mentions_a_secret
from skillyard.checks.audit.secrets.values import REACH, Value, value_at


class Sign(Enum):
    """What tells that the place is a secret's."""

    SYNTAX = auto()
    """The program or protocol takes nothing but a password there."""
    NAME = auto()
    CONTEXT = auto()
    """The words around it, which often stand around other things too."""


class Place(NamedTuple):
    kind: str
    sign: Sign
    pattern: Pattern
    """Ends where the value starts, or has the value as its group."""
    has_group: bool = False


class Candidate(NamedTuple):
    place: Place
    name: str
    value: Value


_REACH_WITHIN_A_VALUE = 200  # or a long line of them would be read over and over
_GAP = r"(?:[ \t]|\\\r?\n)+"
_ARGUMENTS = rf"""(?:{_GAP}(?:[^\s|;&"'`]|"[^"\n]*"|'[^'\n]*')+)*?{_GAP}"""
_NAME = rf"[\w.-]*{HINT}[\w.-]*"
_PIPED_INTO = r"[ \t]*\|[^\n]*?(?:-stdin|--with-token|sudo -S|chpasswd|kinit|passphrase-fd| secrets? )"
_QUOTED = any_of(r'"([^"\n]+)"', r"'([^'\n]+)'")
_ECHOED = r"""\b(?:echo|printf)(?: -n| ['"]?%s(?:\\n)?['"]?)? """ + any_of(_QUOTED, r"([^\s|>]+)")
_MIXED = r"""[^\s"'`:/]*(?:[A-Z][^\s"'`:/]*\d|\d[^\s"'`:/]*[A-Z!@#])[^\s"'`]*"""
_PASSWORD_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7za?|(?:un)?rar": "[\"']?-p",
    r"sshpass|login|twine|user(?:add|mod)": "-p ?",
    r"mongo\w*|mosquitto_\w+|cqlsh|bq|rabbitmqadmin|cypher-shell|(?:evil-)?winrm": "-p ?",
    r"rdesktop|hdbsql|my(?:dumper|loader)|security \w+-keychain": "-p ",
    r"(?:un)?zip|sqlcmd|bcp|isql|ipmitool|security (?:import|export)": "-P ?",
    r"signtool|[xw]freerdp": "[/-]p[ :]",
    r"snmp[a-z]+": "-[AX] ",
    r"rclone": "(?:pass|obscure) ",
    r"pdftk": "[a-z]+_pw ",
    r"(?:redis|valkey)-cli": "(?:-a|AUTH|auth) ",
    r"ldap[a-z]+|security add-\w+-password": "-w ",
    r"openssl|nuget push": "-[kK] ",
    r"mysqladmin|nmcli": "password ",
    r"lftp": r"-u ?[\w.@-]+,",
    r"ssh-keygen": "-[NP] ",
}
_BEFORE_A_PASSWORD = [
    *(rf"\b(?:{programs})(?:\.exe)?{_ARGUMENTS}{option}" for programs, option in _PASSWORD_OPTIONS.items()),
    rf"""\b(?:curl|https?|xh){_ARGUMENTS}"""
    r"""(?:-[a-zA-Z]*[uU] ?|-a |--(?:proxy-user|user|auth)[ =])["']?[^\s:]*:""",
    rf"""\b(?:smbclient|rpcclient){_ARGUMENTS}-U ?["']?[^\s%]*%""",
    r"\b(?:sqlplus|expdp|impdp) (?:-\w+ )*\w+/",
    r"\b(?:htpasswd -\w*b\w* \S+ \S+|htpasswd -(?:nb|bn)\w* \S+) ",
    r"\b(?:rabbitmqctl (?:add_user|change_password)|wpa_passphrase|user-secrets set) \S+ ",
    r"\b(?:poetry config http-basic\.\S+|mc alias set \S+ \S+) \S+ ",
    r"\b(?:ansible-vault encrypt_string|qpdf --encrypt) ",
    r"(?m)(?:^|CONFIG SET |config set )(?:requirepass|masterauth) ",
    r"\bmachine \S+\s+login \S+\s+password ",
    r"(?i)\bnet use [^\n]*/user:\S+ ",
    rf"\bcurl{_ARGUMENTS}(?:--cert|-E) [^\s:]{{2,}}:",
]


def _after(kind: str, sign: Sign, *sources: str) -> list[Place]:
    return [Place(kind, sign, Pattern(source)) for source in sources]


def _within(kind: str, sign: Sign, *sources: str) -> list[Place]:
    return [Place(kind, sign, Pattern(source), has_group=True) for source in sources]


_IN_A_COMMAND, _IN_AN_ADDRESS = "a password in a command", "a password in an address"
_KEY = "a key or password"
_SETS_A_NAME = rf"""{_NAME}(?:\\?["']\]?)?(?:=|[ \t]*(?::=|\+=|=>|\?=|=|: ?(?:str|string) =|:)[ \t]*)"""
ASSIGNMENT = Place(_KEY, Sign.NAME, Pattern(_SETS_A_NAME))
PLACES = [
    *_within(_IN_AN_ADDRESS, Sign.SYNTAX, r"://[^\s/:@]*:([^\s/]+|[^\s\"'@]+)@"),
    *_within(
        _IN_AN_ADDRESS,
        Sign.SYNTAX,
        r"\w:([^\s\"':]+)@(?:tcp|unix)\(",
        r"\b(?:oracle:thin:\w+/|mysqlsh (?:--uri )?\w+:)([^\s\"']+)@",
    ),
    *_after(_IN_A_COMMAND, Sign.SYNTAX, *_BEFORE_A_PASSWORD),
    *_within(
        _IN_A_COMMAND,
        Sign.SYNTAX,
        _ECHOED + _PIPED_INTO,
        r"(?i)\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login|(?:alter|create) (?:user|role) \S+)"
        rf" password|set password (?:for \S+ )?=|ConvertTo-SecureString) +{_QUOTED}",
        r"""[\w*.-]+:[\d*]+:[\w*-]+:[\w*-]+:([^\s"']+)["']? *(?:>>?|\| *tee(?: -a)?) *\S*pgpass""",
        r"(?i)\bnet user \S+ ([^\s/]\S*) /add",
        # To a program that is not listed, `-p` may as well be a port or a project.
        rf"""\s(?:-[uU]|--user(?:name)?)[ =]\S+{_GAP}-[pP] ["']?({_MIXED})""",
        rf"""(?:\.login|BasicAuth|\bauth ?= ?)\(["'][^"'\n]+["'], *{_QUOTED}""",
    ),
    *_after(_IN_A_COMMAND, Sign.SYNTAX, r"(?:-stdin|--with-token|sudo -S)\b[^\n<]*<<< *"),
    *_within("a bearer token", Sign.CONTEXT, r"\b(?:Bearer|Basic) ([\w.+/=-]{20,})"),
    *_within(
        _KEY,
        Sign.CONTEXT,
        r"""(?i)\bauthorization\\?["']?[:=][ \t]*\\?["']?(?:[a-z-]+ )?([^\s"'`\\]+)""",
        r"""(?i)\bcookie:[ \t]*([^"'\n]+)""",
        r"""\b(?:echo|printf)(?: -n)? ["']?([^\s"'=]+)["']? *>>? *\S*(?i:secret|token|passw|[._-]key\b)""",
        r"https?://([\w%-]{16,})@",
        r"""(?i)[?&](?:sig|signature|x-amz-signature|key|code)=([^\s&"']+)""",
        rf"""\bcurl{_ARGUMENTS}(?:-u ?|--user[ =])["']?([\w-]{{16,}}):["'\s]""",
    ),
    *_within(_KEY, Sign.NAME, rf"<{_NAME}>([^<\n]+)</", rf"\$\{{{_NAME}:[-=]([^}}\n]+)\}}"),
    *_within(
        _KEY,
        Sign.NAME,
        r"(?i)\bpassword(?::\*\*|\*\*:|:) +`([^\s`]+)`",
        r"(?i)\bpassword(?::\*\*|\*\*:) +([^\s`]+)",
    ),
    ASSIGNMENT,
    *_after(
        _KEY,
        Sign.NAME,
        rf"(?:^|[\s\"'`])--?{_NAME}{_GAP}",
        rf"""["']--{_NAME}["'], *""",
        rf"""\b(?:config(?:ure)?(?: set)?(?: --?\w+)*|set(?:x|env)?(?: -\w+)*|ENV) (?:\S*:)?{_NAME}["']? +""",
        rf"""\b(?:name|key)["']?[:=] *["']?{_NAME}["']?[\s,]+["']?value["']?[:=] *""",
        rf"""(?i)\b(?:set\w*env\w*|putenv|setdefault|setProperty|define)\(["']{_NAME}["'], *""",
        rf"\b(?:printf -v {_NAME}(?: '?%s'?)?|read(?: -\w+)* {_NAME} <<<) ",
    ),
    *_after(
        _KEY,
        Sign.CONTEXT,
        rf"\b(?:secrets?(?:manager)?|put-parameter){_ARGUMENTS}"
        r"(?:-b ?|(?:--body|--value|--secret-string)[ =])",
        r"""(?:--from-literal[ =]|\bsecrets set )["']?[\w.-]+=""",
        rf"\bvault (?:kv put|write){_ARGUMENTS}\w+=",
        rf"""\bcurl{_ARGUMENTS}-b ["']?[\w.-]+=""",
        r"\bnet user \S+ ",
        r"\b(?:vault login|cargo login|add-authtoken|operator unseal|IDENTIFIED BY) ",
        r"(?i)\b(?:password|passphrase) is:? ",
        r"\blogin \S+ password ",
    ),
    *_within(
        _KEY,
        Sign.CONTEXT,
        r"(?i)\b(?:password|passphrase|token|secret|key)(?: is:?)? "
        + any_of(_QUOTED, r"""`?([^\s\d"'`=]*\d[^\s"'`]{2,}[^\s"'`.,;)]|[^\s\d"'`=]{5,}\d+)"""),
        r"\s-p([^\s]*(?:Secret|Passw|Token)[^\s]*)",
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\z))",
    ),
]
"""Those with the plainest sign come first."""
_BLOCK = re.compile(r"[|>][+-]?\r?\n[-+ ]?(?P<indent> +)(?P<value>\S.*(?:\n[-+ ]?(?P=indent)\S.*)*)")
_NOT_YET_THE_VALUE = re.compile(r"(?i)(?:pass:|bearer |basic )(?=\S)")


def candidates(
    data: bytes, places: Iterable[Place], on_candidate: Callable[[], object]
) -> Iterator[Candidate]:
    """Texts are in Latin-1, so that offsets count bytes."""
    text = data.decode("latin-1")
    for place in places:
        read_to = 0
        for start, end in place.pattern.spans(data):
            name = _name_in(text[start:end], place)
            if place.sign is Sign.NAME and not name:
                continue
            on_candidate()
            reach = _REACH_WITHIN_A_VALUE if end < read_to else REACH
            value = _group(place, data, start, end) if place.has_group else _following(text, end, reach)
            if value and value.text.strip():
                read_to = max(read_to, value.end)
                yield Candidate(place, name, value)


def _name_in(lead: str, place: Place) -> str:
    if place.sign is not Sign.NAME:
        return ""
    names = re.findall(r"[\w.-]+", lead[:200], re.ASCII)
    return next(filter(mentions_a_secret, names[:1] if place.has_group else reversed(names)), "")


def _group(place: Place, data: bytes, start: int, end: int) -> Value | None:
    for first, last in place.pattern.groups(data[start:end]):
        first, last = start + first, start + last
        quote = "'" if data[first - 1 : first] == b"'" else ""
        return Value(first, last, data[first:last].decode("latin-1"), quote)
    return None


def _following(text: str, start: int, reach: int) -> Value | None:
    if block := _BLOCK.match(text, start):
        return Value(*block.span("value"), block["value"], "'")
    is_an_option = text.startswith("-", start) and text[start - 1] in " \t:"
    is_an_operator = text.startswith(("==", "::", "=>", "=~", "://"), start - 1)
    if is_an_option or is_an_operator:
        return None
    scheme = _NOT_YET_THE_VALUE.match(text, start)
    return value_at(text, scheme.end() if scheme else start, reach)
