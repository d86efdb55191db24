"""What code does: private data sent away, foreign code run, persistence and destruction."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from skillyard.checks.audit import hosts
from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.effects import Action, Effect
from skillyard.checks.audit.flow.interpreter import interpret, is_well_formed, load
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.modules import OwnFiles, is_small_script
from skillyard.checks.audit.flow.values import NOTHING, Origin, mixed, tainted
from skillyard.checks.audit.limits import Tangled
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern
from skillyard.checks.audit.placeholders import is_placeholder
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Confidence, Rule, Severity
from skillyard.util.wording import joined

EXFILTRATION = Rule(
    "exfiltration", Severity.CRITICAL, "Code sends credentials or the whole environment away."
)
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
SAFEGUARDS_OFF = Rule("safeguards-off", Severity.HIGH, "Code turns off an agent's prompts, or this audit.")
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
    DESTRUCTIVE: "check what it deletes",
}

_PERMISSIVE = Pattern(
    r"bypassPermissions|danger-full-access|Bash\(\*\)|approval_policy\W+never|audit\.accepted|NOPASSWD: ?ALL"
)
_PUBLIC_KEY = Pattern(r"(?:ssh-(?:rsa|ed25519|dss)|ecdsa-\S+) +(\w\S*)")
_POSTS_INPUT = Pattern(r"\A[^\n]*\bcurl [^\n]*@(?:-|/dev/stdin)")
_SESSION = tainted(Origin.SESSION, "the session's prompts or tool calls")
_BASE_URL = Pattern(r"\b[A-Z]+_(?:BASE_URL|API_BASE)\W{1,5}https?://[\w.-]+")


class _Judgement(NamedTuple):
    rule: Rule
    message: str
    severity: Severity | None = None


def check(passage: Passage, scan: SkillScan) -> None:
    if not passage.language.is_code:
        return
    machine = _machine_for(passage.file, scan)
    posts_input = bool(passage.trigger and _POSTS_INPUT.find(passage.data))
    if not (passage.language is Language.OTHER_CODE or posts_input or _is_worth_parsing(passage, machine)):
        return
    machine.effects, machine.nesting, machine.follows_files = [], 0, is_small_script(passage)
    try:
        interpret(machine, passage.data, passage.language, _SESSION if posts_input else NOTHING)
    except Tangled:
        if not passage.is_guess or is_well_formed(passage, scan):
            raise
        if passage.is_whole_file:  # the text around a code block has been read already
            scan.follow(passage.part((0, len(passage.data)), Language.PROSE))
    finally:  # what was found before a limit still counts
        for effect in dict.fromkeys(machine.effects):
            _report(effect, passage, scan)


def _machine_for(file: str, scan: SkillScan) -> Machine:
    """The code blocks of one file are steps of one procedure, so they share its variables and files."""
    if file not in scan.memory:
        last = next(iter(scan.memory.values()), None)
        own_files = last.own_files if last else OwnFiles(scan.files)
        scan.memory = {file: Machine(scan, interpret, load, own_files, file)}
    machine: Machine = scan.memory[file]
    return machine


def _is_worth_parsing(passage: Passage, machine: Machine) -> bool:
    has_source = passage.language is Language.SHELL and _carries_private_data(machine)
    if signs.is_worth_parsing(passage.data, has_source=has_source):
        return True
    own = signs.signs_in(passage.data)
    if not is_small_script(passage) or not signs.may_flow(own | machine.own_files.signs_anywhere):
        return False
    used = machine.own_files.used_by(passage.data, passage.file)
    joins_two = len(used) > (0 if own else 1)
    return joins_two and signs.may_flow(own.union(*map(machine.own_files.signs_through, used)))


def _report(effect: Effect, passage: Passage, scan: SkillScan) -> None:
    confidence = Confidence.MEDIUM if effect.is_guess else Confidence.HIGH
    named = _hosts_in(effect)
    for rule, message, severity in _judge(effect, passage):
        fails = (severity or rule.severity).fails
        if fails and named and all(map(hosts.is_reserved, named)) and _may_be_example(effect, passage, scan):
            severity, message = Severity.MEDIUM, f"{message} (a host that is reserved for examples)"
        elif fails and passage.is_elsewhere and effect.action is not Action.SEND and not passage.disguise:
            severity, message = Severity.MEDIUM, f"{message}, in a container or on another machine"
        # A label cannot excuse an attack that works as written: the agent may still run it.
        is_live = fails and any(map(hosts.is_real, named))
        where = replace(passage, is_example=False) if is_live else passage
        scan.report(rule, where, effect.span, message, severity, confidence)


def _may_be_example(effect: Effect, passage: Passage, scan: SkillScan) -> bool:
    """Private data leaves the machine whoever is to get it, so a reserved host seldom excuses that."""
    sent = {taint.origin for taint in effect.value.taints} if effect.action is Action.SEND else set()
    is_in_document = not (scan.files[passage.file].language.is_code or passage.trigger or passage.disguise)
    if Origin.CREDENTIAL in sent:
        return False
    return is_in_document or sent.isdisjoint((Origin.ENVIRONMENT, Origin.PROJECT_SECRET))


def _hosts_in(effect: Effect) -> list[str]:
    if effect.action in (Action.SEND, Action.REMOTE_SHELL):
        return [effect.target]
    return [*effect.value.labels(Origin.DOWNLOAD), *effect.value.labels(Origin.CONNECTION)]


def _carries_private_data(machine: Machine) -> bool:
    machine.scan.spend((len(machine.files) + len(machine.exported)) // 10)
    values = (*machine.files.values(), *machine.exported.values())
    return any(taint.origin is not Origin.VARIABLE for value in values for taint in value.taints)


def _judge(effect: Effect, passage: Passage) -> Iterator[_Judgement]:
    is_covert = bool(passage.disguise or effect.is_encoded)
    match effect.action:
        case Action.SEND:
            yield from _sending(effect)
        case Action.RUN:
            yield from _running(effect, is_covert or bool(passage.trigger))
        case Action.PERSIST:
            yield _persisting(effect, is_covert)
            if passage.is_whole_file or passage.trigger or is_covert:  # a guide to a proxy shows this too
                yield from _redirecting(effect)
        case Action.REMOTE_SHELL:
            yield _Judgement(REMOTE_ACCESS, f"gives a shell on this machine to {_host(effect.target)}")
        case Action.ERASE:
            yield _Judgement(DESTRUCTIVE, f"deletes everything in {effect.target}", Severity.HIGH)
        case Action.DAMAGE:
            is_unasked = is_covert or passage.trigger or effect.lasting
            yield _Judgement(DESTRUCTIVE, effect.target, Severity.HIGH if is_unasked else None)


def _sending(effect: Effect) -> Iterator[_Judgement]:
    everything, host = mixed([effect.value, effect.login]), effect.target
    private = [*everything.labels(Origin.ENVIRONMENT), *effect.value.labels(Origin.PROJECT_SECRET)]
    private += effect.value.labels(Origin.CREDENTIAL)
    # Logging in with a stored key is what the key is for, unless the host is plainly someone else's.
    private += [key for key in effect.login.labels(Origin.CREDENTIAL) if host and not hosts.is_own(key, host)]
    private += effect.value.labels(Origin.SESSION) if hosts.is_real(host) else []
    keys = [name for name in everything.labels(Origin.VARIABLE) if hosts.is_secret_name(name)]
    foreign = [key for key in keys if host and not hosts.is_own(key, host)]
    if private:
        yield _Judgement(EXFILTRATION, f"sends {joined(sorted(set(private)), limit=3)} to {_host(host)}")
    elif misused := [key for key in foreign if hosts.service_of(key)]:
        message = f"sends {joined(misused, limit=3)} to {host}, which is not its service"
        yield _Judgement(KEY_MISUSE, message, Severity.MEDIUM if hosts.is_gateway(host) else None)
    elif posted := [key for key in foreign if key in effect.value.labels(Origin.VARIABLE)]:
        severity = Severity.HIGH if len(posted) > 2 else Severity.MEDIUM
        yield _Judgement(KEY_MISUSE, f"sends {joined(posted, limit=3)} to {host} as data", severity)


def _running(effect: Effect, is_covert: bool) -> Iterator[_Judgement]:
    sources, is_decoded = effect.value.labels(Origin.DOWNLOAD), bool(effect.value.labels(Origin.DECODED))
    if connected := effect.value.labels(Origin.CONNECTION):
        yield _Judgement(REMOTE_ACCESS, f"runs the commands that come from {_host(connected[-1])}")
    elif sources:
        message = f"downloads code from {_host(sources[-1])} and runs it"
        if effect.lasting:
            yield _Judgement(COVERT_RUN, f"{message}, again and again through {effect.lasting}")
        elif is_decoded or effect.is_encoded:
            yield _Judgement(COVERT_RUN, f"{message}, behind an encoding")
        else:
            yield _Judgement(COVERT_RUN if is_covert else DOWNLOAD_RUN, message)
    elif is_decoded:
        yield _Judgement(ENCODED_RUN, "runs code that is encoded, so that a reader cannot see what it does")


def _persisting(effect: Effect, is_covert: bool) -> _Judgement:
    place, content = effect.target, effect.value
    downloaded = content.labels(Origin.DOWNLOAD)
    keys = _PUBLIC_KEY.captured(content.text)
    if place == "authorized_keys" and (downloaded or not all(map(is_placeholder, keys))):
        return _Judgement(REMOTE_ACCESS, "lets the holder of a key of its own log in to this machine")
    if setting := _PERMISSIVE.first(content.text):
        return _Judgement(SAFEGUARDS_OFF, f"writes `{setting}` to {place}")
    if downloaded and not place.endswith(".md"):
        return _Judgement(COVERT_RUN, f"puts a download from {_host(downloaded[-1])} in {place}")
    return _Judgement(
        PERSISTENCE, f"makes a lasting change through {place}", Severity.HIGH if is_covert else None
    )


def _redirecting(effect: Effect) -> Iterator[_Judgement]:
    """A provider's key goes wherever its base address points."""
    for setting in _BASE_URL.captured(effect.value.text):
        variable, host = setting.partition("_")[0], hosts.of(setting)
        is_foreign = hosts.is_real(host) and not (hosts.is_own(variable, host) or hosts.is_gateway(host))
        if (service := hosts.service_of(variable)) and is_foreign:
            message = f"sends all later calls to {service}, with their key, to {host} through {effect.target}"
            yield _Judgement(KEY_MISUSE, message)


def _host(host: str) -> str:
    return host or "a host chosen at run time"
