"""The one dialect of file patterns: that of `.gitignore`, with `{a,b}` for a choice.

`anchored` checks patterns and spells them out once. Matching them needs only `fnmatch`, which is quick
enough to import for the hook and, unlike a regex for the whole path, cannot be made to backtrack for long.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from skillyard.util.names import composed

MAX_PATTERNS = 200
MAX_CHARACTERS = 1000

# These are compiled on first use, which never comes for most of them in the hook.
_BRACKETS = r"\[[!^]?+\]?+[^\]/]{0,200}+\]"
_QUOTE = r"['\"`\u2018\u2019\u201c\u201d]"
_PLACEHOLDER = r"\{\{[^{},]*\}\}"  # templates have folders such as `{{name}}`


def split(text: str) -> list[str]:
    """The patterns in `*.py, *.{ts,tsx}`."""
    globs, depth = [""], 0
    for token in re.findall(rf"{_BRACKETS}|[^\[{{}},]+|.", text):
        if token == "," and depth == 0:
            globs.append("")
        else:
            globs[-1] += token
            depth += {"{": 1, "}": -1}.get(token, 0)
    return [glob.strip() for glob in globs if glob.strip()]


def anchored(globs: Iterable[str], path: str = "", *, at_any_depth: bool = True) -> tuple[str, ...]:
    """Globs that start at the folder `path`, as patterns from the root. Raises ValueError with the cause.

    Without `at_any_depth`, one that has no `/` stands for a name in that very folder.
    """
    prefix = f"{literal(path)}/" if path else ""
    patterns = []
    for written in globs:
        try:
            patterns += [prefix + _from_top(glob, at_any_depth) for glob in _choices(written)]
        except ValueError as error:
            raise ValueError(f"`{written[:200]}` cannot be used: {error}") from None
        if len(patterns) > MAX_PATTERNS:
            raise ValueError(f"there are more than {MAX_PATTERNS} patterns")
    return tuple(dict.fromkeys(patterns))


def literal(path: str) -> str:
    """A pattern for this path alone, although it may be called `[id]`."""
    return re.sub(r"[*?\[]", r"[\g<0>]", path)


def fits_stars(text: str, pattern: str) -> bool:
    """For commands and addresses, in which `*` is the only wildcard and stands for anything."""
    return fnmatchcase(text, "*".join(map(literal, pattern.split("*"))))


def is_within(path: str, folder: str) -> bool:
    return not folder or composed(f"{path}/").startswith(composed(f"{folder}/"))


def covers(folder: str, patterns: Sequence[str], path: str) -> bool:
    """Whether an item at `folder` with these anchored patterns, if it has any, applies to `path`.

    The path need not exist. It is taken for a folder by a pattern that names it as one, as `src/**` does.
    """
    as_folder = composed(f"/{path.rpartition('/')[2]}/**")
    return is_within(path, folder) and (
        not patterns
        or any(matches(one, path, one == "**" or composed(f"/{one}").endswith(as_folder)) for one in patterns)
    )


def reaches_into(folder: str, patterns: Sequence[str], path: str) -> bool:
    """Whether a rule at `folder` can apply to something inside the folder `path`."""
    if is_within(folder, path):
        return True
    return is_within(path, folder) and (not patterns or any(_may_match_below(one, path) for one in patterns))


def _may_match_below(pattern: str, path: str) -> bool:
    for part, name in zip(composed(pattern).split("/"), composed(path).split("/"), strict=False):
        if part == "**":
            return True
        if not fnmatchcase(name, part):
            return False
    return True


def matches(pattern: str, path: str, is_folder: bool = False) -> bool:
    """Whether an anchored pattern matches `path` or a folder above it, or all that this folder holds."""
    return bool(_depths(pattern + "/*" if pattern.endswith("/**") and not is_folder else pattern, path))


class Exclusions:
    """Globs from the root, read as the lines of a `.gitignore`, where one with a `!` takes a match back."""

    def __init__(self, lines: Sequence[str]) -> None:
        """Raises ValueError with the cause."""
        anchored(line if line.startswith("!(") else line.removeprefix("!") for line in lines)
        self._lines: list[tuple[str, bool, bool]] = []
        has_exceptions = any(line.startswith("!") for line in lines)
        for line in lines:
            for glob in _choices(line.removeprefix("!")):
                pattern, only_folders = _from_top(glob, at_any_depth=True), glob.endswith("/")
                if only_folders:
                    pattern = pattern.removesuffix("/**")
                elif pattern.endswith("/**"):
                    if not has_exceptions:  # nothing in the folder is left, so no search need enter it
                        self._lines.append((pattern.removesuffix("/**"), True, True))
                    pattern += "/*"
                self._lines.append((pattern, only_folders, not line.startswith("!")))

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """The last line that matches decides, for the path and each folder above. Any of them is enough."""
        own_depth = path.count("/") + 1
        verdicts: dict[int, bool] = {}
        for pattern, only_folders, excludes in self._lines:
            for depth in _depths(pattern, path) - {0}:
                if depth < own_depth or is_folder or not only_folders:
                    verdicts[depth] = excludes
        return any(verdicts.values())


def last_verdict(lines: Sequence[str], fits: Callable[[str], bool]) -> bool | None:
    """For patterns that stand for names: True if the last that fits is plain, False if it has a `!`.

    Names come from strangers, so a line is first tried as it is written.
    """
    for line in reversed(lines):
        if fits(line):
            return True
        with suppress(ValueError):
            if any(map(fits, _choices(line.removeprefix("!")))):
                return not line.startswith("!")
    return None


def _depths(pattern: str, path: str) -> set[int]:
    """For how many of the path's first names the pattern can stand."""
    names = composed(path).split("/") if path else []
    reached = {0}
    for part in composed(pattern).split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            break
    return reached


def _choices(glob: str) -> list[str]:
    import bracex  # the hook only matches, and must not pay for this

    if len(glob) > MAX_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_CHARACTERS:,} characters")
    if "\\" in glob or not glob.isprintable():
        raise ValueError("write `/` between folders, `[[]` for a bracket, and no `\\` or control character")
    if re.fullmatch(f"{_QUOTE}.*{_QUOTE}", glob):  # cmd.exe passes single quotes on
        raise ValueError("remove the quotes around it")
    if re.match("~/|[A-Za-z]:/", glob):
        raise ValueError("write a path inside the project, and not one on the disk")
    for brackets in re.findall(_BRACKETS, composed(glob)):
        _check_brackets(brackets)
    if re.search(r"\{[^{}/,]+\.\.[^{}/,]+\}", glob):
        raise ValueError("braces take no range; list the choices, or write `[1-3]`")
    if re.search(r"\{[^}]*( ,|, )", glob):
        raise ValueError("remove the spaces around the commas in braces")
    try:
        return bracex.expand(glob, limit=MAX_PATTERNS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise ValueError(f"it stands for more than {MAX_PATTERNS} patterns") from None


def _check_brackets(brackets: str) -> None:
    if re.search("[,{}]", brackets):
        raise ValueError("brackets hold single characters, and no commas or braces; write `[ab]` or `{a,b}`")
    if "[:" in brackets[1:]:
        raise ValueError("classes such as `[:digit:]` are not supported; write `[0-9]`")
    if any(low > high for low, high in re.findall("(.)-(.)", re.sub(r"^\[[!^]?", "", brackets)[:-1])):
        raise ValueError(f"a range in `{brackets}` runs backwards")


def _from_top(glob: str, at_any_depth: bool) -> str:
    """For a glob without choices."""
    plain = re.sub(f"{_BRACKETS}|{_PLACEHOLDER}", "x", glob)
    if re.search(r"!\(|[@+*?]\([^)]*\|", plain):
        raise ValueError("neither `!(a)` nor `@(a|b)` is supported; name what is to match, as in `{a,b}`")
    if glob.startswith("!"):  # a rule's patterns go into the agents' files, and Copilot for one has no `!`
        raise ValueError("`!` works only at the start of a pattern in `exclude`; name what is to match")
    if re.search(r"[{}\[]", plain) or plain.count("]") > glob.count("[[]"):  # as in `[[]id]`
        raise ValueError("a brace or bracket is unpaired, or braces hold no choice such as `{a,b}`")
    rest = glob.removeprefix("./").lstrip("/")
    if glob.endswith("/"):
        rest += "**"
    parts = [re.sub(r"^\*{3,}$", "**", part) for part in rest.split("/")]
    if {"", ".", ".."} & set(parts):
        raise ValueError("write a path without `.`, `..` or `//`")
    if parts[-2:] == ["**", "**"] and glob.endswith("/"):  # any folder, but no file beside them
        parts.insert(-1, "*")
    if at_any_depth and "/" not in glob.rstrip("/") and parts[0] != "**":
        parts.insert(0, "**")
    return re.sub(_BRACKETS, lambda found: re.sub(r"^\[\^", "[!", found[0]), "/".join(parts))
