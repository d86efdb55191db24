"""How much room Codex gives its listing, which mostly follows from the model's context window."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from skillyard.agents.codex import settings
from skillyard.agents.codex.layers import Layers
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import Choice, SettingsFile

PERCENT_OF_WINDOW = 2
MAX_CONFIGURED_TOKENS = 10_000
CHARACTERS_WITHOUT_WINDOW = 8_000


class Windows(NamedTuple):
    usual: int | None
    largest: int | None


_UNKNOWN_MODEL = Windows(272_000, 272_000)
_BUILT_IN_MODELS = {  # the default comes first
    **dict.fromkeys(
        (
            *("gpt-6.3-astra", "gpt-6.2-astra", "gpt-6-astra", "gpt-6-sol", "gpt-6-luna"),
            *(
                "gpt-5.6-sol",
                "gpt-5.6-terra",
                "gpt-5.6-luna",
                "gpt-daybreak-blue-latest",
                "codex-auto-review",
            ),
        ),
        Windows(272_000, 872_000),
    ),
    **dict.fromkeys(("gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.1-terra"), Windows(500_000, 872_000)),
    "gpt-daybreak-red-latest": Windows(372_000, 372_000),
    "gpt-5.5": Windows(272_000, 272_000),
}
_OPENAI_MODEL = re.compile(r"openai/|gpt-|codex-|o\d")


@dataclass(frozen=True)
class Allowance:
    limit: int
    in_tokens: bool
    """Otherwise in characters."""
    source: str
    setting: Choice
    """`max_context_tokens`, which is how a user gets more room."""
    notices: tuple[Notice, ...] = ()

    def reason(self, text: str) -> Reason:
        fix = "turn off skills you do not need with [[skills.config]]"
        if not self.in_tokens or self.limit < MAX_CONFIGURED_TOKENS:
            fix = f"set `{settings.MAX_TOKENS}` (up to {MAX_CONFIGURED_TOKENS}), or {fix}"
        elif self.setting.value is None:
            fix = f"raise `{settings.WINDOW}` if the model allows it, or {fix}"
        return self.setting.reason(text, fix)


def requested_model(environment: AgentEnvironment) -> str | None:
    return environment.model if _OPENAI_MODEL.match(environment.model or "") else None


def allowance(environment: AgentEnvironment, layers: Layers) -> Allowance:
    configured = settings.choice(layers, settings.MAX_TOKENS)
    models, notices = _catalogue(environment, layers)
    if configured.value:
        if configured.value > MAX_CONFIGURED_TOKENS:
            text = f"`{settings.MAX_TOKENS}` counts only up to {MAX_CONFIGURED_TOKENS:,}"
            fix = f"for more, remove it and raise `{settings.WINDOW}`"
            notices += (Notice(configured.reason(text, fix)),)
        limit = min(configured.value, MAX_CONFIGURED_TOKENS)
        return Allowance(limit, True, f"set by {settings.MAX_TOKENS}", configured, notices)
    window = _window(environment, layers, models)
    if window is None or window <= 0:
        source = "fixed, as the model has no known context window"
        return Allowance(CHARACTERS_WITHOUT_WINDOW, False, source, configured, notices)
    source = f"{PERCENT_OF_WINDOW}% of a {window:,}-token context window"
    return Allowance(max(1, window * PERCENT_OF_WINDOW // 100), True, source, configured, notices)


def custom_catalogue(environment: AgentEnvironment, layers: Layers) -> SettingsFile | None:
    chosen = settings.choice(layers, settings.CATALOGUE)
    if chosen.value is None or chosen.file is None:
        return None
    return environment.reader.json(settings.path_in(chosen.file, chosen.value, environment.home), bom=False)


def _window(environment: AgentEnvironment, layers: Layers, models: dict[str, Windows]) -> int | None:
    model = (
        requested_model(environment) or settings.choice(layers, settings.MODEL).value or next(iter(models))
    )
    # The longest known id that the name starts with, also after one `vendor/`.
    names = (model, model.partition("/")[2]) if model.count("/") == 1 else (model,)
    known = [slug for name in names for slug in models if name.startswith(slug)]
    usual, largest = models[max(known, key=len)] if known else _UNKNOWN_MODEL
    wanted: int | None = environment.context_window or settings.choice(layers, settings.WINDOW).value
    if wanted is None:
        return largest if usual is None else usual
    return wanted if largest is None else min(wanted, largest)


def _catalogue(
    environment: AgentEnvironment, layers: Layers
) -> tuple[dict[str, Windows], tuple[Notice, ...]]:
    file = custom_catalogue(environment, layers)
    if file is None:
        return _BUILT_IN_MODELS, ()
    models = [
        m for m in file.get(list, "models") or () if isinstance(m, dict) and isinstance(m.get("slug"), str)
    ]
    if not models:
        text = f"the file that `{settings.CATALOGUE}` names is missing or lists no model"
        reason = file.problem or settings.choice(layers, settings.CATALOGUE).reason(text, "correct the path")
        return _BUILT_IN_MODELS, (Notice(reason, fatal=True),)
    models.sort(key=lambda model: (model.get("visibility") != "list", _number(model, "priority") or 0))
    return {
        m["slug"]: Windows(_number(m, "context_window"), _number(m, "max_context_window")) for m in models
    }, ()


def _number(model: dict[str, Any], key: str) -> int | None:
    return model[key] if settings.NUMBER.accepts(model.get(key)) else None
