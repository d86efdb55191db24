"""The size of the listing's budget, which follows from the model's context window."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass

from skillyard.agents.claude_code.settings import Settings
from skillyard.agents.environment import AgentEnvironment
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


@dataclass(frozen=True, slots=True)
class Allowance:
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
        name = settings.variable(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL").value.lower() or family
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
