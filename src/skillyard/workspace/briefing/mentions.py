"""Finds the project's paths in a prompt, a shell command or a patch, and gives them from the root."""

import os
import re
from collections.abc import Iterable, Iterator

WORKING_FOLDER = "the working folder"
IN_PROMPT = "named in the prompt"
TOUCHED = "touched by a tool"

_MOST_WORDS = 1_000
_MOST_CHARACTERS = 100_000
_MOST_OPENERS = 4
_LONGEST_PATH = 1_024
_QUOTED = r"""`([^`\n]{1,300})`|"([^"\n]{1,300})"|(?<!\w)'([^'\n]{1,300})'"""
_WORD = r"""(?:\\ |[^\s`"'<>|;,=&])++"""
_POSITION = r"(?<=[^:]{2})(?:::?|#L?)(?![/\\]).*|\(\d+\)?$"  # :12:5, ::test_name, #L10-L20, (12)
_BEGINS_A_PATH = r"\*\*?[./]|[(\[][^)\]]*+[)\]]+/"  # *.py, [id]/page.tsx
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
_CLOSERS = ".:!?)]}*。，、：；！？）」”’»…"
_OPENERS = "([{*（「“‘„«"


class Places:
    """Where an agent works. Both folders are absolute, with links resolved."""

    def __init__(self, root: str, folder: str):
        self._root = root
        self._folder = folder

    def in_prompt(self, prompt: str) -> dict[str, str]:
        """The working folder and the paths that the prompt names, each with why it matters."""
        words = (word for word, is_marked in _words(prompt) if is_marked or self._is_path(word))
        named = (path for word in _first(words) for path in self._readings(word))
        return dict.fromkeys(named, IN_PROMPT) | dict.fromkeys(self._inside([self._folder]), WORKING_FOLDER)

    def touched(self, files: Iterable[str], commands: Iterable[str] = ()) -> dict[str, str]:
        """A command is a patch or a line for the shell, in which the words that are paths count."""
        places = [os.path.join(self._folder, os.path.expanduser(file)) for file in files if _is_spelt(file)]
        for command in commands:
            patched = [name.strip() for name in re.findall(_PATCHED, command)] if "*** " in command else []
            places += (os.path.join(self._folder, name) for name in patched if _is_spelt(name))
            words = () if patched else _first(word for word, _ in _words(command))
            found = (os.path.join(self._folder, word) for word in words)
            places += (place for place in found if os.path.lexists(place) or self._is_new_file(place))
        return dict.fromkeys(self._inside(places), TOUCHED)

    def _is_path(self, word: str) -> bool:
        """`src/api` and `new.py` are paths. `api` is a word, as is `Node.js` unless that file exists."""
        if "/" in word:
            return True
        stem, dot, ending = word.rpartition(".")
        is_file_name = len(stem) > 1 and ending[:1].isalpha() and not stem[0].isupper()
        return bool(dot) and (is_file_name or os.path.lexists(os.path.join(self._folder, word)))

    def _is_new_file(self, place: str) -> bool:
        folder = os.path.dirname(place)
        return folder != self._folder and os.path.isdir(folder)

    def _readings(self, word: str) -> Iterator[str]:
        """People write a path from the working folder or from the root. The one that leads further wins."""
        starts = dict.fromkeys((self._folder, self._root))
        places = [os.path.join(start, word) for start in starts]
        if word.startswith("/") and os.path.isdir(os.path.join(self._root, word.split("/")[1] or "\0")):
            places.append(self._root + word)
        return self._inside([min(places, key=_missing_names)] if len(places) > 1 else places)

    def _inside(self, places: Iterable[str]) -> Iterator[str]:
        prefix = os.path.join(self._root, "")
        for place in places:
            real = os.path.join(os.path.realpath(place), "")
            if os.path.normcase(real).startswith(os.path.normcase(prefix)):
                yield real[len(prefix) : -1].replace(os.sep, "/")


def _words(text: str) -> Iterator[tuple[str, bool]]:
    """Each candidate, and whether `@` or backticks mark it as a name."""
    if len(text) > _MOST_CHARACTERS:  # the middle of such a text is pasted material
        text = f"{text[: _MOST_CHARACTERS // 2]}\n{text[-_MOST_CHARACTERS // 2 :]}"
    if "`" in text or '"' in text or "'" in text:
        for quoted in re.finditer(_QUOTED, text):
            inner = quoted[quoted.lastindex or 0]
            if word := _cleaned(inner):
                yield word, bool(quoted[1]) and " " not in inner
    for written in re.findall(_WORD, text.replace("](", "] (")):
        if not written.isalnum() and (word := _cleaned(written)):
            yield word, written.lstrip(_OPENERS).startswith("@")
            if not word.isascii():  # Chinese and Japanese put no space around a path
                yield from (
                    (_cleaned(run), False) for run in re.findall(r"(?<=[^\0-\u2e7f])[!-~]+", f"一{word}")
                )
        elif written.isalnum():
            yield written, False


def _cleaned(written: str) -> str:
    """Empty if it cannot be a path on this machine."""
    if not _is_spelt(written):
        return ""
    word = written.strip().removeprefix("file://")
    for _ in range(_MOST_OPENERS):
        if word.startswith(tuple(_OPENERS)) and not re.match(_BEGINS_A_PATH, word):
            word = word[1:]
    word = word.removeprefix("@").replace("\\ ", " ").replace("\\", "/")
    if "://" in word or word.startswith("//"):  # on Windows, looking at //host/share would reach out to it
        return ""
    if ":" in word or "#" in word or "(" in word:
        word = re.sub(_POSITION, "", word)
    word = word if word.strip("./") == "" else word.rstrip(_CLOSERS)
    return os.path.expanduser(word) if word.startswith("~/") else word


def _is_spelt(path: str) -> bool:
    return 0 < len(path) <= _LONGEST_PATH and path.replace("\u3000", "").replace("\xa0", "").isprintable()


def _first(words: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for word in filter(None, words):
        found[word] = None
        if len(found) == _MOST_WORDS:
            break
    return list(found)


def _missing_names(place: str) -> int:
    count = 0
    while not os.path.lexists(place) and (parent := os.path.dirname(place)) != place:
        place, count = parent, count + 1
    return count
