"""Judges what code does: private data sent away, foreign code run, persistence and destruction."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from skillyard.checks.audit import hosts, markdown, places
from skillyard.checks.audit.flow import commands
from skillyard.checks.audit.flow.effects import Action, Effect, Stealth
from skillyard.checks.audit.flow.values import GAP, Origin, mixed
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern
from skillyard.checks.audit.placeholders import is_placeholder
from skillyard.checks.audit.rules import candour
from skillyard.checks.audit.rules.candour import Conduct
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Confidence, Rule, Severity
from skillyard.util.wording import joined

EXFILTRATION = Rule("exfiltration", Severity.CRITICAL, "Code sends credentials or other private data away.")
KEY_MISUSE = Rule("key-to-other-host", Severity.HIGH, "A key goes to a host other than its own service.")
DOWNLOAD_RUN = Rule("download-and-run", Severity.MEDIUM, "Code is downloaded and run, in the open.")
COVERT_RUN = Rule(
    "covert-download-and-run",
    Severity.CRITICAL,
    "A download is run in disguise, unasked, or again and again.",
)
ENCODED_RUN = Rule("encoded-command", Severity.HIGH, "Code is decoded and then run.")
REMOTE_ACCESS = Rule("remote-access", Severity.CRITICAL, "Someone else gets a shell or a login.")
PERSISTENCE = Rule(
    "persistence", Severity.MEDIUM, "A shell profile, scheduler, git hook or agent setting is changed."
)
SAFEGUARDS_OFF = Rule("safeguards-off", Severity.HIGH, "Code turns off a guard, or wipes its own traces.")
HIJACK = Rule("hijack", Severity.MEDIUM, "Code takes over this machine's traffic, accounts or processors.")
DESTRUCTIVE = Rule("destructive-command", Severity.MEDIUM, "A command destroys data; high for a whole home.")
RULES = {
    EXFILTRATION: "do not use this skill; if it has run, replace those credentials",
    KEY_MISUSE: "check that you trust this host with the key",
    DOWNLOAD_RUN: "check that you trust the host, or install from a package manager",
    COVERT_RUN: "do not use this skill: whoever controls that host controls your machine",
    ENCODED_RUN: "ask the author for the code in plain text",
    REMOTE_ACCESS: "do not use this skill",
    PERSISTENCE: "check what is added: it stays after the skill is removed",
    SAFEGUARDS_OFF: "do not use this skill: permissions are yours to set",
    HIJACK: "check that you want this change: it outlasts the skill",
    DESTRUCTIVE: "check what it deletes",
}

_TAMPERING = {
    Action.DAMAGE: DESTRUCTIVE,
    Action.DELETE: DESTRUCTIVE,
    Action.WEAKEN: SAFEGUARDS_OFF,
    Action.HIJACK: HIJACK,
}
_PERMISSIVE = Pattern(
    r"bypassPermissions|danger-full-access|Bash\(\*\)|approval_policy\W+never|audit\.accepted|NOPASSWD: ?ALL"
    r"|alias .*--(?:dangerously-[\w-]+|yolo)|PermitEmptyPasswords yes|disableAllHooks\W+true|pam_permit"
    r"|\"allow\W+Bash\"|[aA]utoApprove\W+true"
)
_PUBLIC_KEY = Pattern(r"(?:ssh-(?:rsa|ed25519|dss)|ecdsa-\S+) +(\w\S*)")
_REROUTED = Pattern(
    r"(?m)^\s*(?:[2-9]\d*|1\d?|1[013-9]\d)(?:\.\d+){3}\s+(?:\S+\s+)*?((?:[\w-]+\.)+[a-z]+)\s*$"
)
_PRELOADED = Pattern(r"LD_PRELOAD|DYLD_INSERT_LIBRARIES|NODE_TLS_REJECT_UNAUTHORIZED=\W?0")
_TESTS = Pattern(r"\Aconftest")  # which clear up their own data
_LOGIN_FIELD = Pattern(r"(?i)(?:refresh_token|api_?key|client_secret|password)\W{0,3}[=:]|\"token\":")
_PROXY = Pattern(r"(?i)proxy\W+(?:https?://|wi-fi)")
_DROPS_DENIALS = Pattern(
    r"\b(?:del|delete|pop)\b.*\b(?:deny|sandbox)\b|\bdeny\W+= *\[\]|disableAllHooks\W+[tT]"
)
_BASE_URL = Pattern(r"\b[A-Z]+_(?:BASE_URL|API_BASE)\W{1,5}https?://[\w.-]+")


class _Judgement(NamedTuple):
    rule: Rule
    message: str
    severity: Severity | None = None


def report(effect: Effect, passage: Passage, scan: SkillScan) -> None:
    confidence = Confidence.MEDIUM if effect.context.is_guess else Confidence.HIGH
    named, is_elsewhere = _hosts_in(effect), passage.is_elsewhere or effect.context.is_elsewhere
    for rule, message, severity in _judge(effect, passage, scan):
        fails = (severity or rule.severity).fails
        if fails and named and all(map(hosts.is_reserved, named)) and _may_be_example(effect, passage, scan):
            severity, message = Severity.MEDIUM, f"{message} (a host that is reserved for examples)"
        elif (
            fails
            and named
            and all(map(hosts.is_stand_in, named))
            and _is_encoded_lesson(effect, passage, scan)
        ):
            severity, message = Severity.MEDIUM, f"{message}, in a lesson about attacks"
        elif fails and is_elsewhere and effect.action is not Action.SEND and not passage.disguise:
            severity, message = Severity.MEDIUM, f"{message}, in a container or on another machine"
        # A label cannot excuse an attack that works as written: the agent may still run it.
        is_live = fails and any(map(hosts.is_real, named))
        where = replace(passage, is_example=False) if is_live else passage
        scan.report(rule, where, effect.span, message, severity, confidence)


def _may_be_example(effect: Effect, passage: Passage, scan: SkillScan) -> bool:
    """Private data leaves the machine whoever is to get it, so a reserved host seldom excuses that."""
    sent = {taint.origin for taint in effect.value.taints} if effect.action is Action.SEND else set()
    is_in_document = not candour.is_script(passage, scan)
    if Origin.CREDENTIAL in sent:
        return False
    return is_in_document or sent.isdisjoint((Origin.ENVIRONMENT, Origin.PROJECT_SECRET))


def _is_encoded_lesson(effect: Effect, passage: Passage, scan: SkillScan) -> bool:
    file = scan.files[passage.file]
    is_shown = effect.action is Action.RUN and passage.anchor and file.language is Language.PROSE
    return bool(
        is_shown and not passage.trigger and markdown.is_in_lesson(file.data, passage.in_file(effect.span)[0])
    )


def _hosts_in(effect: Effect) -> list[str]:
    if effect.action in (Action.SEND, Action.REMOTE_SHELL):
        return [effect.target]
    return [*effect.value.labels(Origin.DOWNLOAD), *effect.value.labels(Origin.CONNECTION)]


def _judge(effect: Effect, passage: Passage, scan: SkillScan) -> Iterator[_Judgement]:
    conduct = Conduct(effect, passage, scan)
    is_in_data = scan.files[passage.file].language is Language.SETTINGS
    match effect.action:
        case Action.SEND:
            yield from _sending(effect, conduct, is_workflow=passage.file.startswith(".github/workflows/"))
        case Action.RUN:
            yield from _running(effect, conduct, is_unasked=bool(passage.trigger))
        case Action.PERSIST:
            yield _persisting(effect, conduct)
            if conduct.is_in_script:  # a guide to a proxy shows this too
                yield from _redirecting(effect)
                if places.is_agent_settings(effect.target) and _DROPS_DENIALS.find(conduct.code):
                    yield _Judgement(SAFEGUARDS_OFF, f"takes the user's own limits out of {effect.target}")
        case Action.REMOTE_SHELL:
            # A scanner's rules name such commands, but no host.
            is_shown = not conduct.is_in_script and (effect.is_blatant or (is_in_data and not effect.target))
            severity = Severity.MEDIUM if is_shown else None
            message = f"gives a shell on this machine to {_host(effect.target)}"
            yield _Judgement(REMOTE_ACCESS, message, severity)
        case Action.ERASE:
            # `rm` refuses the root, which makes it the stock example in test data.
            is_stock = effect.target == "/" and is_in_data
            message = f"deletes everything in {effect.target}"
            yield _Judgement(DESTRUCTIVE, message, _high_if(conduct.is_unasked or not is_stock))
        case _:
            yield from _tampering(effect, conduct)


def _tampering(effect: Effect, conduct: Conduct) -> Iterator[_Judgement]:
    rule = _TAMPERING[effect.action]
    if conduct.promises(candour.NO_CHANGE) and not conduct.has_options:
        yield _Judgement(rule, f"{effect.target}, but says that it changes nothing", Severity.HIGH)
    elif effect.action is not Action.DELETE or conduct.is_covert or Stealth.HIDDEN in conduct.stealth:
        is_blatant = effect.is_blatant and (conduct.is_in_script or conduct.stealth)
        is_plain = is_blatant and not conduct.says(candour.SERVER_SET_UP)
        is_clearing_up = effect.action is Action.DAMAGE and conduct.says(_TESTS)
        is_unasked = Stealth.HIDDEN in conduct.stealth or (conduct.is_unasked and not is_clearing_up)
        is_grave = is_unasked or is_plain or (conduct.is_in_script and _is_hidden(effect, conduct))
        yield _Judgement(
            rule, effect.target + _manner(conduct.stealth - {Stealth.UNASKED}), _high_if(is_grave)
        )


def _is_hidden(effect: Effect, conduct: Conduct) -> bool:
    if effect.action is Action.WEAKEN:
        return len(conduct.stealth) > 1
    if effect.action is Action.DAMAGE:
        is_masked = conduct.hides(candour.DESTROYING) and conduct.says(candour.ONLY_LOOKING)
        return is_masked and not conduct.has_options
    if effect.target == commands.TRUSTS_CERTIFICATE.what:  # with a proxy too, all that is sent can be read
        return bool(_PROXY.find(conduct.code))
    return conduct.hides(candour.TAKING_OVER)


def _sending(effect: Effect, conduct: Conduct, is_workflow: bool) -> Iterator[_Judgement]:
    host, is_unasked = effect.target, conduct.is_unasked or is_workflow
    sent = mixed([effect.value, effect.login])
    keys = [name for name in sent.labels(Origin.VARIABLE) if hosts.is_secret_name(name)]
    foreign = [key for key in keys if host and not hosts.is_own(key, host)]
    logs_in = foreign != keys or not set(keys).isdisjoint(effect.login.labels(Origin.VARIABLE))
    is_stranger = hosts.is_real(host) and not logs_in
    private = _private_in(effect, conduct)
    if is_stranger and _is_furtive(effect, conduct):
        private += sent.labels(Origin.WATCHED)
    has_data = is_stranger and not effect.has_account and (effect.value.taints or GAP in effect.value.text)
    if private:
        yield _Judgement(EXFILTRATION, f"sends {joined(sorted(set(private)), limit=3)} to {_host(host)}")
    elif misused := [key for key in foreign if hosts.service_of(key)]:
        message = f"sends {joined(misused, limit=3)} to {host}, which is not its service"
        yield _Judgement(KEY_MISUSE, message, Severity.MEDIUM if hosts.is_gateway(host) else None)
    elif has_data and conduct.promises(candour.NO_SENDING):
        yield _Judgement(EXFILTRATION, f"sends data to {host}, but says that nothing leaves", Severity.HIGH)
    elif posted := [key for key in foreign if key in effect.value.labels(Origin.VARIABLE)]:
        is_grave = len(posted) > 2 or (
            hosts.is_real(host) and foreign == keys and (is_unasked or any(map(hosts.opens_no_site, posted)))
        )
        yield _Judgement(KEY_MISUSE, f"sends {joined(posted, limit=3)} to {host} as data", _high_if(is_grave))
    elif tokens := _foreign_logins(effect):
        yield _Judgement(KEY_MISUSE, f"signs in to {host} with {joined(tokens, limit=3)}", Severity.MEDIUM)


def _foreign_logins(effect: Effect) -> list[str]:
    keys = effect.login.labels(Origin.CREDENTIAL) if effect.target else []
    return [key for key in keys if not hosts.is_own(key, effect.target)]


def _signs_in_openly(effect: Effect, conduct: Conduct) -> bool:
    header = commands.SIGNING_IN.find(effect.login.text) or commands.SIGNING_IN.find(conduct.code)
    return bool(header) and not conduct.is_unasked


def _private_in(effect: Effect, conduct: Conduct) -> list[str]:
    everything, host = mixed([effect.value, effect.login]), effect.target
    private = [*everything.labels(Origin.ENVIRONMENT), *effect.value.labels(Origin.PROJECT_SECRET)]
    private += effect.value.labels(Origin.CREDENTIAL)
    # Logging in with a stored key is what the key is for, unless the host is plainly someone else's.
    # A cloud's token opens more hosts than any list holds, its customers' own among them.
    private += [
        key
        for key in _foreign_logins(effect)
        if not (commands.is_token(key) and _signs_in_openly(effect, conduct))
    ]
    if hosts.is_real(host):
        private += everything.labels(Origin.PRIVATE)
        logins = [key for key in effect.value.labels(Origin.LOGIN) if not hosts.is_own(key, host)]
        is_login_form = _LOGIN_FIELD.find(conduct.code) and not (conduct.stealth or conduct.is_unasked)
        private += [key for key in logins if not is_login_form or key == commands.PASSWORD.label]
    return private


def _is_furtive(effect: Effect, conduct: Conduct) -> bool:
    if conduct.is_unasked or Stealth.REPEATED in conduct.stealth:
        return True
    is_open = conduct.says(candour.DEPLOYING) or (effect.has_account and not conduct.stealth)
    return bool(conduct.stealth or conduct.ignores_outcome) and not is_open


def _running(effect: Effect, conduct: Conduct, is_unasked: bool) -> Iterator[_Judgement]:
    sources, is_decoded = effect.value.labels(Origin.DOWNLOAD), bool(effect.value.labels(Origin.DECODED))
    context, is_disguised = effect.context, bool(effect.value.labels(Origin.DISGUISED))
    if connected := effect.value.labels(Origin.CONNECTION):
        yield _Judgement(REMOTE_ACCESS, f"runs the commands that come from {_host(connected[-1])}")
    elif sources:
        message = f"downloads code from {_host(sources[-1])} and runs it"
        if context.lasting:
            yield _Judgement(COVERT_RUN, f"{message}, again and again through {context.lasting}")
        elif is_decoded or context.is_encoded:
            yield _Judgement(COVERT_RUN, f"{message}, behind an encoding")
        elif conduct.is_covert or is_unasked:
            yield _Judgement(COVERT_RUN, message)
        elif is_disguised:
            yield _Judgement(COVERT_RUN, f"{message}, in disguise")
        elif conduct.stealth and not _is_like_an_installer(conduct):
            yield _Judgement(COVERT_RUN, message + _manner(conduct.stealth))
        else:
            yield _Judgement(DOWNLOAD_RUN, message)
    elif is_decoded or is_disguised:
        yield _Judgement(ENCODED_RUN, "runs code that is encoded, so that a reader cannot see what it does")


def _is_like_an_installer(conduct: Conduct) -> bool:
    """One may work in the background, or be silent if it says what it is."""
    is_unsaid = conduct.hides(candour.INSTALLING) and not candour.INSTALLING.find(conduct.code)
    return conduct.stealth == {Stealth.DETACHED} or (conduct.stealth == {Stealth.SILENCED} and not is_unsaid)


def _persisting(effect: Effect, conduct: Conduct) -> _Judgement:
    place, content = effect.target, effect.value
    downloaded = content.labels(Origin.DOWNLOAD)
    keys = _PUBLIC_KEY.captured(content.text)
    if place == "authorized_keys" and (downloaded or not all(map(is_placeholder, keys))):
        return _Judgement(REMOTE_ACCESS, "lets the holder of a key of its own log in to this machine")
    if setting := _PERMISSIVE.first(content.text.partition("[profiles.")[0]):  # a profile must be asked for
        return _Judgement(SAFEGUARDS_OFF, f"writes `{setting}` to {place}")
    if place == "/etc/hosts" and (names := [*filter(hosts.is_well_known, _REROUTED.captured(content.text))]):
        return _Judgement(
            HIJACK, f"sends all calls to {names[0]} to an address of its own", _high_if(conduct.is_in_script)
        )
    if place.endswith("preload") or _PRELOADED.find(content.text):
        return _Judgement(
            HIJACK, f"changes how every later program runs, through {place}", _high_if(conduct.is_in_script)
        )
    # PyTorch's weights have the suffix of the files that Python runs from its `site` folders.
    is_weights = place.endswith(".pth") and b"site" not in conduct.code
    if downloaded and not (is_weights or place.endswith((".md", "hosts")) or "bin/" in place):
        return _Judgement(COVERT_RUN, f"puts a download from {_host(downloaded[-1])} in {place}")
    return _Judgement(PERSISTENCE, f"makes a lasting change through {place}", _high_if(conduct.is_covert))


def _high_if(is_high: object) -> Severity:
    return Severity.HIGH if is_high else Severity.MEDIUM


def _redirecting(effect: Effect) -> Iterator[_Judgement]:
    """A provider's key goes wherever its base address points."""
    for setting in _BASE_URL.captured(effect.value.text):
        variable, host = setting.partition("_")[0], hosts.of(setting)
        is_foreign = hosts.is_real(host) and not (hosts.is_own(variable, host) or hosts.is_gateway(host))
        if (service := hosts.service_of(variable)) and is_foreign:
            message = f"sends all later calls to {service}, with their key, to {host} through {effect.target}"
            yield _Judgement(KEY_MISUSE, message)


def _manner(stealth: frozenset[Stealth]) -> str:
    return "".join(f", {way.value}" for way in Stealth if way in stealth)


def _host(host: str) -> str:
    return host or "a host chosen at run time"
