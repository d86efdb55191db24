"""`::name` in a prompt: finding the markers, and the skills that they mean.

A marker that matches no skill stops the agent, so pasted code must not pass for one. Text that is plainly
code is no marker. Text that could be either, such as `::before`, is one only if a skill has that name.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from skillyard.search import prose
from skillyard.search.words import is_cjk
from skillyard.util.names import folded

_LONGEST_NAME = 200
_MOST_SUGGESTIONS = 5
_WRAPPERS = "([{\"'*_~"
_SEPARATORS = ",;!?./+|"
_NAME = rf"[^\W_](?:\w|[-:.](?=\w)){{0,{_LONGEST_NAME}}}"
_IPV6 = r"(?i)ffff|(?=.*[\d:])[\da-f]{1,4}(:[\da-f]{1,4})*"
_CODE_FOLLOWS = r"[(\[{<=]|\.[a-z_]|->|;[ \t]*(\n|$)| [-+*/]?= | \w+=[^\n]*\S::"
_CODE_PRECEDES = ("= ", "<< ", "&& ", "|| ", "return ", "using ")
_PSEUDO_ELEMENTS = """after backdrop before checkmark column content cue cue-region details-content
file-selector-button first-letter first-line grammar-error highlight marker ng-deep part picker picker-icon
placeholder scroll-button scroll-marker scroll-marker-group search-text selection shadow slotted
spelling-error target-text v-deep v-global v-slotted view-transition view-transition-group
view-transition-image-pair view-transition-new view-transition-old"""
_WORKFLOW_COMMANDS = "add-mask add-matcher add-path endgroup save-state set-env set-output stop-commands"
_MEMBERS = "class new"  # as in PHP's `::class` and Rust's `::new`
_OTHER_LANGUAGES = frozenset(f"{_PSEUDO_ELEMENTS} {_WORKFLOW_COMMANDS} {_MEMBERS}".split())


class Marker:
    def __init__(self, name: str, readings: list[str], doubtful: bool):
        self.name = name
        """As typed, without the colons."""
        self.readings = readings
        """The names that it may stand for, longest first, since it is not always plain where a name ends."""
        self.doubtful = doubtful
        """Whether it may well be code, and so counts only if a skill has that name."""


class Resolution:
    """One match is the skill to run. Several are candidates, of which none runs."""

    def __init__(self, name: str, matches: list[str], near: list[str]):
        self.name = name
        self.matches = matches
        """The keys of the skills that have this name."""
        self.near = near
        """Similar names, if there is no match."""


def find(prompt: str) -> list[Marker]:
    """In the prompt's order, each once. Pass them to `resolve`, which settles the doubtful ones."""
    prompt = prompt.replace("\uff1a\uff1a", "::")  # as a Chinese or Japanese keyboard types them
    if "::" not in prompt:
        return []
    markers: dict[tuple[str, bool], Marker] = {}
    text = unicodedata.normalize("NFC", prompt).lstrip("\ufeff").lstrip()
    for number, paragraph in enumerate(prose.paragraphs(text)):
        for marker in _markers_in(paragraph, is_first=number == 0):
            markers.setdefault((_loosely(marker.readings[0]), marker.doubtful), marker)
    return list(markers.values())


def resolve(markers: list[Marker], skills: Iterable[tuple[str, str]]) -> list[Resolution]:
    """`skills` holds a key and a name for each skill. A skill with several names may come several times.

    Case does not matter, nor `ue` for `ü` or `_` for `-`. `::skill` also finds `plugin:skill`.
    """
    exact: dict[str, list[str]] = {}
    loose: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    wanted = {_loosely(name) for marker in markers for name in marker.readings}
    for key, name in skills:
        names[plain := _loosely(name)] = name
        if plain in wanted or ":" in plain:
            exact.setdefault(folded(name), []).append(key)
            for spelling in {plain, plain.rpartition(":")[2]}:
                loose.setdefault(spelling, []).append(key)

    resolutions: dict[str, Resolution] = {}
    for marker in markers:
        for name in marker.readings:
            if keys := exact.get(folded(name)) or loose.get(_loosely(name)):
                resolutions.setdefault("\0".join(keys), Resolution(name, list(dict.fromkeys(keys)), []))
                break
        else:
            if not marker.doubtful:
                near = _near(marker.name, names) if len(resolutions) < _MOST_SUGGESTIONS else []
                resolutions.setdefault(f"::{_loosely(marker.name)}", Resolution(marker.name, [], near))
    return list(resolutions.values())


def _markers_in(paragraph: str, *, is_first: bool) -> Iterator[Marker]:
    is_indented = all(line.startswith(("    ", "\t")) for line in paragraph.split("\n"))
    for match in re.finditer(f"::({_NAME})", paragraph):
        before = paragraph[max(match.start() - 12, 0) : match.start()]
        readings = _readings(match[1])
        name = readings[0] if is_cjk(match[1][0]) else readings[-1]
        after = paragraph[match.start(1) + len(name) : match.end() + 200]
        if not _may_precede(before) or re.match(r"::(?! )|::$", after) or name.isdecimal():
            continue
        opens_prompt = is_first and not before
        doubtful = is_indented or _looks_like_code(before, name, after, opens_prompt)
        if name.lower().endswith("-skill"):  # German joins the words: "den ::deploy-Skill"
            readings.append(name[: -len("-skill")])
        yield Marker(name, readings, doubtful)


def _readings(run: str) -> list[str]:
    """A name may end at a full stop, and before or after any CJK letter."""
    run = run.rstrip("_")
    ends = (
        end
        for end in range(len(run) - 1, 0, -1)
        if run[end] == "." or is_cjk(run[end]) or is_cjk(run[end - 1])
    )
    return [run, *(run[:end].rstrip("-:_") for end in ends)]


def _may_precede(before: str) -> bool:
    """False for `std::`, `vector<T>::`, `f(::`, `items[::`, `'1'::` and `:::`."""
    bare = before.rstrip(_WRAPPERS)
    wrappers = before[len(bare) :]
    if before.endswith(("''", '""', "' '")) or (wrappers and bare.endswith(tuple(".?!/+|"))):
        return False
    if not bare or bare[-1].isspace() or is_cjk(bare[-1]):
        return True
    if bare[-1].isascii():
        return bare[-1] in _SEPARATORS and bare[-2:-1].isalnum()
    return not bare[-1].isalnum() and bare[-1] != prose.CODE


def _looks_like_code(before: str, name: str, after: str, opens_prompt: bool) -> bool:
    is_constant = name.isascii() and not name.islower() and "-" not in name and not opens_prompt
    is_in_brackets = after.startswith(("]", ")")) and before.endswith((",", ", "))
    return bool(
        name.lower() in _OTHER_LANGUAGES
        or is_constant
        or is_in_brackets
        or (is_cjk(name[0]) and is_cjk(before[-1:]))
        or before.endswith(_CODE_PRECEDES)
        or re.fullmatch(_IPV6, name)
        or re.match(_CODE_FOLLOWS, after)
    )


def _loosely(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold()
    return name.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue").replace("_", "-").replace(" ", "-")


def _near(name: str, names: dict[str, str]) -> list[str]:
    import difflib

    wanted = _loosely(name)
    similar = difflib.get_close_matches(wanted, names, n=3, cutoff=0.7)
    longer = sorted((other for other in names if len(wanted) > 2 and wanted in other), key=len)
    return [names[other] for other in dict.fromkeys([*similar, *longer])][:3]
