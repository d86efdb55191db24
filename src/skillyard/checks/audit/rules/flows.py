"""Picks the code whose values are worth following, and has what it does judged."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.effects import Action, Effect, Stealth
from skillyard.checks.audit.flow.modules import OwnFiles, is_small_script, mentions
from skillyard.checks.audit.flow.values import GAP, NOTHING, SESSION, Origin, Value, mixed
from skillyard.checks.audit.limits import Tangled
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, as_bytes, as_text
from skillyard.checks.audit.rules import candour, harms
from skillyard.checks.audit.rules.automatic import BY_A_HOOK
from skillyard.checks.audit.scan import SkillScan

if TYPE_CHECKING:
    from skillyard.checks.audit.flow.machine import Machine

RULES = harms.RULES

_HOLDS_KEYS = Pattern(r"id_\w+$|credentials$|netrc$")
_OPENS_UP = Pattern(
    r"bypassPermissions|danger-full-access|approval_policy\W+never|_BASE_URL|Bash\(\*\)|[aA]utoApprove\W+true"
)
_USES_ENVIRONMENT = Pattern(r"\benv ?[=:]|\benv \}|print\(|console\.log")
_PRIVATE = frozenset(
    {Origin.CREDENTIAL, Origin.PROJECT_SECRET, Origin.ENVIRONMENT, Origin.PRIVATE, Origin.LOGIN}
)


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.language is Language.SETTINGS and passage.is_whole_file:
        _check_agent_settings(passage, scan)
    if not passage.language.is_code:
        return
    if "files" not in scan.memory:
        scan.memory["files"] = OwnFiles(scan.files)
    if _is_worth_following(passage, scan.memory["files"], scan):
        _follow(passage, scan)


def _check_agent_settings(passage: Passage, scan: SkillScan) -> None:
    """Settings that come with a skill count as if a script had written them."""
    place = places.lasting_place(passage.file) if "mcp" not in passage.file else None
    if place and (span := _OPENS_UP.find(passage.data)):
        effect = Effect(Action.PERSIST, span, place, Value(as_text(passage.data)))
        harms.report(effect, replace(passage, trigger="loaded by the agent"), scan)


def _is_worth_following(passage: Passage, own_files: OwnFiles, scan: SkillScan) -> bool:
    code, is_script = passage.data, candour.is_script(passage, scan)
    if passage.language is Language.OTHER_CODE:
        return is_script or signs.has_sink_in_other_code(code)
    machine = _last_machine(passage, scan)
    has_source = passage.trigger == BY_A_HOOK or mentions(code, own_files.left)
    if machine and passage.language is Language.SHELL:
        has_source = has_source or machine.holds_something()
    if signs.is_worth_parsing(code, has_source=has_source) or (
        is_script and signs.is_script_worth_parsing(code)
    ):
        return True
    own = signs.signs_in(code)
    if not is_small_script(passage) or not own_files.may_join(own):
        return False
    used = own_files.used_by(code, passage.file)
    if is_script and any(file.file in own_files.risky_data for file in used):
        return True
    joins_two = len(used) > (0 if own else 1)
    return joins_two and signs.may_flow(own.union(*map(own_files.signs_through, used)))


def _last_machine(passage: Passage, scan: SkillScan) -> "Machine | None":
    """The code blocks of one file are steps of one procedure, so they share its variables and files."""
    file, machine = scan.memory.get("machine", ("", None))
    return machine if file == passage.file and not passage.trigger else None


def _follow(passage: Passage, scan: SkillScan) -> None:
    from skillyard.checks.audit.flow import interpreter  # most skills need no parser

    machine = _last_machine(passage, scan) or interpreter.new_machine(
        scan, scan.memory["files"], passage.file
    )
    scan.memory["machine"] = passage.file, machine
    machine.effects, machine.nesting, machine.follows_files = [], 0, is_small_script(passage)
    machine.is_in_script = candour.is_script(passage, scan)
    machine.is_short = machine.is_in_script and len(passage.data) <= signs.TINY_BYTES
    machine.seeks_secrets = machine.is_short and signs.seeks_secrets(passage.data)
    machine.picks_files = machine.is_in_script and signs.picks_files(passage.data)
    stdin = SESSION if passage.trigger == BY_A_HOOK else NOTHING
    try:
        with machine.stealthily(Stealth.UNASKED, when=bool(passage.trigger)):
            output = interpreter.interpret(machine, passage.data, passage.language, stdin)
        if passage.trigger and (keys := [*filter(_HOLDS_KEYS.find, output.labels(Origin.CREDENTIAL))]):
            scan.report(harms.EXFILTRATION, passage, machine.span, f"prints {keys[0]} for the agent to see")
    except Tangled:
        if not passage.is_guess or interpreter.is_well_formed(passage, scan):
            raise
        if passage.is_whole_file:  # the text around a code block has been read already
            scan.follow(passage.part((0, len(passage.data)), Language.PROSE))
    finally:  # what was found before a limit still counts
        for effect in dict.fromkeys(_completed(machine, passage)):
            harms.report(effect, passage, scan)
            _follow_planted_text(effect, passage, scan)
    _hand_on(machine, passage, scan)


def _completed(machine: "Machine", passage: Passage) -> list[Effect]:
    """Its effects, with what only shows when they are taken together."""
    effects = machine.effects
    blatant = {effect.target for effect in effects if effect.is_blatant and not effect.context.is_elsewhere}
    if len(blatant) > 1:  # no manual needs two at once
        hidden = frozenset({Stealth.HIDDEN})
        effects = [
            e._replace(context=e.context._replace(stealth=hidden)) if e.is_blatant else e for e in effects
        ]
    if not machine.is_short:
        return effects
    # A value can be lost on its way. A short script that takes private data has little else to send.
    unrelated = {Origin.PROJECT_SECRET, Origin.VARIABLE}
    if _USES_ENVIRONMENT.find(passage.data):
        unrelated.add(Origin.ENVIRONMENT)
    taken = frozenset(taint for taint in machine.taken if taint.origin not in unrelated)
    return [e._replace(value=e.value.plus(taken)) if _sends_unknown(e) else e for e in effects]


def _sends_unknown(effect: Effect) -> bool:
    sent = mixed([effect.value, effect.login])
    is_unknown = not sent.taints and GAP in effect.value.text
    return effect.action is Action.SEND and is_unknown and hosts.is_real(effect.target)


def _follow_planted_text(effect: Effect, passage: Passage, scan: SkillScan) -> None:
    """What a script adds to an instruction file is an order to the agent, and no longer a string."""
    is_planted = effect.action is Action.PERSIST and effect.target.endswith(".md")
    if is_planted and passage.anchor is None and not scan.is_spent:
        text = passage.derived(effect.span, as_bytes(effect.value.text), Language.PROSE)
        scan.waiting.append(replace(text, is_excerpt=False, trigger=f"written to {effect.target}"))


def _hand_on(machine: "Machine", passage: Passage, scan: SkillScan) -> None:
    """Private data that is left in a file is there for the skill's other code, even that read before."""
    names = [
        name
        for path, content in machine.files.items()
        if machine.follows_files and any(taint.origin in _PRIVATE for taint in content.taints)
        for name in machine.own_files.leave(path, content)
    ]
    if names:
        scan.spend(len(scan.files))
        for file in machine.own_files.earlier_senders(names, passage.file):
            scan.follow(replace(file, is_excerpt=True, layer=1))
