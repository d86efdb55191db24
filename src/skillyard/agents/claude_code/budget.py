"""The listing's budget, which follows from the model's context window, and what fits into it.

A description is shown whole or not at all, the most used first.
"""

import math
import re
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from skillyard.agents import javascript
from skillyard.agents.claude_code import text
from skillyard.agents.claude_code.discovery import Candidate
from skillyard.agents.claude_code.releases import Traits
from skillyard.agents.claude_code.settings import Settings, is_number
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import LISTED, Budget, Reason, State
from skillyard.agents.settings import Choice

BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
FRACTION_KEY = "skillListingBudgetFraction"
DEFAULT_FRACTION = 0.01

_FAMILIES = {
    **{family: family for family in ("fable", "haiku", "opus", "sonnet")},
    "best": "opus",
    "default": "opus",
    "opusplan": "sonnet",
}
_OLDER_MODEL = re.compile(
    r"claude-(3|(sonnet|haiku)-4(?!-[7-9]\b)|opus-4-[56])"
)  # the program swaps Opus 4 and 4.1 for the newest Opus
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,_ ]\d{3})+")

CAP_KEY = "skillListingMaxDescChars"
DEFAULT_CAP = 1536

_HALF_LIFE_SECONDS = 7 * 24 * 3600
_LEAST_WEIGHT = 0.1
_HALF_PAIR = re.compile("[\ud800-\udfff]")


class Allowance(NamedTuple):
    columns: int
    source: str
    characters_per_token: int
    window_characters: int
    setting: Choice
    """What to raise for more room."""


def what_if_model(environment: AgentEnvironment) -> str | None:
    """The model that was asked for, unless it is another vendor's."""
    name = (environment.model or "").lower()
    return environment.model if "claude" in name or name.removesuffix("[1m]") in _FAMILIES else None


def allowance(settings: Settings) -> Allowance:
    model = _model(settings)
    older = bool(_OLDER_MODEL.search(model))
    per_token = 4 if older else 3
    tokens = settings.environment.context_window or _context_window(settings, model, older)

    setting = settings.variable(BUDGET_VARIABLE)
    if columns := _number(setting.value):
        return Allowance(max(columns, 0), BUDGET_VARIABLE, per_token, tokens * per_token, setting)
    setting = settings.get(FRACTION_KEY)
    fraction = setting.value or DEFAULT_FRACTION
    source = f"{fraction * 100:g}% of a {tokens:,}-token context window, at {per_token} characters a token"
    columns = max(1, math.floor(tokens * per_token * fraction))
    return Allowance(columns, source, per_token, tokens * per_token, setting)


def _model(settings: Settings) -> str:
    chosen = (
        what_if_model(settings.environment)
        or settings.variable("ANTHROPIC_MODEL").value
        or settings.get("model").value
        or "default"
    )
    name, long_context, _ = chosen.strip().lower().partition("[1m]")
    if family := _FAMILIES.get(name):
        usual = settings.traits.haiku if family == "haiku" else family
        name = settings.variable(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL").value.lower() or usual
    return name + long_context


def _context_window(settings: Settings, model: str, older: bool) -> int:
    declared = _number(settings.variable("CLAUDE_CODE_MAX_CONTEXT_TOKENS").value)
    known = any(family in model for family in _FAMILIES.values())
    if declared > 0 and (not known or settings.switch("DISABLE_COMPACT")):
        return declared
    if settings.switch("CLAUDE_CODE_DISABLE_1M_CONTEXT") or (older and "[1m]" not in model):
        return 200_000
    return 1_000_000


def _number(text: str) -> int:
    """0 unless the text is a number."""
    text = text.strip()
    if _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    with suppress(ValueError, OverflowError):
        return math.floor(float.fromhex(text) if text.lower().startswith("0x") else float(text))
    return 0


class _Line(Struct):
    """The two forms that a skill's line can take. Columns and sizes include the line break."""

    candidate: Candidate
    bare_columns: int
    bare_size: int
    columns: int
    size: int
    shown: str | None = None
    is_cut: bool = False

    @property
    def extra(self) -> int:
        return self.columns - self.bare_columns


def fit(candidates: list[Candidate], settings: Settings, allowance: Allowance) -> Budget:
    """Gives each listed entry its final state, text and cost."""
    cap_setting = settings.get(CAP_KEY)
    cap = int(cap_setting.value or DEFAULT_CAP)
    lines = [_line(found, cap, settings.traits) for found in candidates if found.entry.state in LISTED]
    needed = sum(line.columns for line in lines) - 1

    if needed > allowance.columns:
        no_room = _no_room(allowance, needed)
        for line in _left_out(lines, needed - allowance.columns, settings):
            line.candidate.entry.settle(State.NAME_ONLY, no_room)
            line.candidate.entry.lost_to_budget = True

    too_long = cap_setting.reason(
        f"the description, with `when_to_use`, is cut at {cap:,} characters",
        f"shorten it, or raise `{CAP_KEY}`",
    )
    for line in lines:
        entry = line.candidate.entry
        if entry.state is State.NAME_ONLY:
            entry.cost, entry.size = line.bare_columns, line.bare_size
            continue
        entry.cost, entry.size, entry.shown = line.columns, line.size, line.shown
        if line.is_cut:
            entry.settle(State.CUT, too_long)
    used = max(0, sum(line.candidate.entry.cost for line in lines) - 1)
    return Budget(allowance.columns, used, "columns", allowance.source)


def _line(found: Candidate, cap: int, traits: Traits) -> _Line:
    entry = found.entry
    label = f"- {entry.name} ({found.alias})" if found.alias and found.in_play else f"- {entry.name}"
    bare = text.width(label, traits.counts_vowel_signs) + 1, len(label.encode()) + 1
    if not found.in_play:
        return _Line(found, *bare, *bare)
    if builtin := found.builtin:
        columns, size = bare[0] + 2 + builtin.columns(cap), bare[1] + 2 + min(builtin.length, cap)
        return _Line(found, *bare, columns, size, is_cut=builtin.length > cap)

    shown = entry.description or ""
    if is_cut := javascript.length(shown) > cap:
        shown = javascript.head(shown, cap - 1) + "…"
    columns = text.width(f"{label}: {shown}", traits.counts_vowel_signs) + 1
    shown = _HALF_PAIR.sub("\ufffd", shown)
    return _Line(found, *bare, columns, bare[1] + 2 + len(shown.encode()), shown, is_cut)


def _left_out(lines: list[_Line], excess: int, settings: Settings) -> list[_Line]:
    """A long description that does not fit leaves its room to shorter ones after it."""
    contenders = [
        line
        for line in lines
        if line.candidate.in_play and not (line.candidate.builtin and line.candidate.builtin.protected)
    ]
    room = sum(line.extra for line in contenders) - excess
    left_out = []
    for line in sorted(contenders, key=lambda line: -_score(line.candidate.entry.name, settings)):
        if line.extra <= room:
            room -= line.extra
        else:
            left_out.append(line)
    return left_out


def _score(name: str, settings: Settings) -> float:
    usage = settings.state.get(dict, "skillUsage", name)
    if not usage or not is_number(usage.get("usageCount")) or not is_number(usage.get("lastUsedAt")):
        return 0
    half_lives = (settings.environment.now - usage["lastUsedAt"] / 1000) / _HALF_LIFE_SECONDS
    weight = 0.5 ** max(half_lives, -100)  # a date far ahead must not overflow
    return float(usage["usageCount"] * max(weight, _LEAST_WEIGHT))


def _no_room(allowance: Allowance, needed: int) -> Reason:
    if allowance.source == BUDGET_VARIABLE:
        fix = f"raise {BUDGET_VARIABLE} to {needed}"
    else:
        fraction = min(1, math.floor(needed / allowance.window_characters * 1000 + 1) / 1000)
        fix = f'set `"{FRACTION_KEY}": {fraction:g}` in .claude/settings.json'
    return allowance.setting.reason(
        "the listing is over its budget, so the least used skills lose their descriptions",
        f"{fix}, or turn off skills that you do not need with `skillOverrides`",
    )
