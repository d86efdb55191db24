"""The room that Codex gives its listing, and how it fits it in: short paths, then cutting, then omission."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, NamedTuple

from skillyard.agents.codex import settings
from skillyard.agents.codex.releases import Windows
from skillyard.agents.codex.settings import Layers
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import Choice, SettingsFile, objects_in

PERCENT_OF_WINDOW = 2
MAX_CONFIGURED_TOKENS = 10_000
CHARACTERS_WITHOUT_WINDOW = 8_000

MAX_DESCRIPTION_LENGTH = 1_024

# The sizes of the sentence that opens the listing, by whether descriptions are on.
_ABSOLUTE_LEAD_IN = {False: 404, True: 418}
_ALIASED_LEAD_IN = {False: 247, True: 261}

Cost = Callable[[str], int]

_UNKNOWN_MODEL = Windows(272_000, 272_000)
_OPENAI_MODEL = re.compile(r"openai/|gpt-|codex-|o\d")


class Allowance(NamedTuple):
    limit: int
    in_tokens: bool
    """Otherwise in characters."""
    source: str
    setting: Choice
    """`max_context_tokens`, which is how a user gets more room."""
    notices: list[Notice]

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
            notices.append(Notice(configured.reason(text, fix)))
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


def _catalogue(environment: AgentEnvironment, layers: Layers) -> tuple[dict[str, Windows], list[Notice]]:
    """The default model comes first."""
    file = custom_catalogue(environment, layers)
    default = layers.traits.default_model
    built_in = {default: layers.traits.models[default], **layers.traits.models}
    if file is None:
        return built_in, []
    models = objects_in(file.get(list, "models"), "slug")
    if not models:
        text = f"the file that `{settings.CATALOGUE}` names is missing or lists no model"
        reason = file.problem or settings.choice(layers, settings.CATALOGUE).reason(text, "correct the path")
        return built_in, [Notice(reason, fatal=True)]
    models.sort(key=lambda model: (model.get("visibility") != "list", _number(model, "priority") or 0))
    return {
        m["slug"]: Windows(_number(m, "context_window"), _number(m, "max_context_window")) for m in models
    }, []


def _number(model: dict[str, Any], key: str) -> int | None:
    return model[key] if settings.NUMBER.accepts(model.get(key)) else None


class Item(NamedTuple):
    name: str
    description: str
    """Empty when Codex lists names only."""
    path: str
    """Absolute, with forward slashes."""

    def line(self, length: int) -> str:
        shown = f"{self.description[:length]} " if length and self.description else ""
        return f"- {self.name}: {shown}(file: {self.path})\n"


class Fitted(NamedTuple):
    items: list[Item]
    """With their paths as shown."""
    lengths: list[int | None]
    """How many characters of each description are shown. None for a skill that is left out."""
    used: int

    @property
    def merit(self) -> tuple[int, int, int]:
        lengths = [length for length in self.lengths if length is not None]
        return len(lengths), sum(lengths), -self.used


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def tokens(text: str) -> int:
    """Codex has no tokenizer for this: four bytes make a token."""
    return (size(text) + 3) // 4


def capped(description: str) -> str:
    if len(description) <= MAX_DESCRIPTION_LENGTH:
        return description
    return description[: MAX_DESCRIPTION_LENGTH - 3] + "..."


def fit(items: list[Item], roots: list[str], limit: int, cost: Cost) -> Fitted:
    """The better of the listing with absolute paths and the one with aliases for `roots`."""
    absolute = _share_out(items, limit, cost, overhead=0)
    overhead = _alias_overhead(roots, any(item.description for item in items), cost)
    if overhead >= limit:
        return absolute
    aliases = sorted(((f"{root}/", f"r{n}/") for n, root in enumerate(roots)), key=lambda pair: -len(pair[0]))
    aliased = _share_out([_with_alias(item, aliases) for item in items], limit, cost, overhead)
    return aliased if aliased.merit > absolute.merit else absolute


def _with_alias(item: Item, aliases: list[tuple[str, str]]) -> Item:
    for root, alias in aliases:
        if item.path.startswith(root):
            return Item(item.name, item.description, alias + item.path[len(root) :])
    return item


def _alias_overhead(roots: list[str], descriptions: bool, cost: Cost) -> int:
    """The headings are free, but what the table of roots adds to them is not."""

    def heading(lead_in: int, table: str) -> int:
        return cost(f"\n## Skills\n{'x' * lead_in}\n{table}### Available skills\n")

    table = "### Skill roots\n" + "".join(f"- `r{n}` = `{root}`\n" for n, root in enumerate(roots))
    return max(
        0, heading(_ALIASED_LEAD_IN[descriptions], table) - heading(_ABSOLUTE_LEAD_IN[descriptions], "")
    )


def _share_out(items: list[Item], limit: int, cost: Cost, overhead: int) -> Fitted:
    room = limit - overhead
    lengths: list[int | None] = []
    for item in items:  # a short line can still get in after a longer one did not
        needed = cost(item.line(0))
        lengths.append(0 if needed <= room else None)
        room -= needed if needed <= room else 0
    if None in lengths or not any(item.description for item in items):
        return Fitted(items, lengths, limit - room)
    grown, room = _grow_descriptions(items, limit - overhead, cost)
    return Fitted(items, [*grown], limit - room)


def _grow_descriptions(items: list[Item], room: int, cost: Cost) -> tuple[list[int], int]:
    """Each description in turn gets one more character while it is affordable. Also returns what is left."""

    def total(length: int) -> int:
        return sum(cost(item.line(length)) for item in items)

    # Skips the rounds in which every step is affordable.
    common = bisect_right(range(MAX_DESCRIPTION_LENGTH + 1), room, key=total) - 1
    lengths = [min(common, len(item.description)) for item in items]
    room -= total(common)
    growing = True
    while growing:
        growing = False
        for index, item in enumerate(items):
            length = lengths[index]
            if length < len(item.description):
                step = cost(item.line(length + 1)) - cost(item.line(length))
                if step <= room:
                    lengths[index], room, growing = length + 1, room - step, True
    return lengths, room
