"""A rule as the agents read it: its text, the line that points to it, or a file of its own."""

import json
import os
import re
from collections.abc import Iterator, Sequence

import pyromark

from skillyard.agents.instructions import RulesFolder
from skillyard.inventory import keys
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.parsing import Priority
from skillyard.planning.compiled.sections import IMPORT, MARK, POINTERS, Section, name_for

_POINTERS_HEADING = "## Rules to read for some files (paths from the root)"
_LONGEST_TITLE = 80
_MENTION = re.compile(r"(?<![\w`])\\?@([\w.~/\\-][^\s`*()<>\"']*)")
# Such a file may be on a teammate's disk alone. `@pytest.fixture` and `@ann.lee` are no files.
_LIKE_A_FILE = re.compile(
    r"(?i)^[.~/\\]|[/\\]\.|\.\.|\.(md[cx]?|markdown|rst|txt|log|[ct]sv|json[c5l]?|ya?ml|toml|xml|html?|ini|cfg"
    r"|conf|config|properties|env|local|secrets?|key|pem|crt|tf(vars|state)?|lock|sql|db|sh|py|[cm]?[jt]sx?)(?![\w-])"
)
_OPEN_HTML = re.compile(r"(?i)\s*<(?:(pre|script|style|textarea)|(\?)|(!\[CDATA\[))")
_LAST_PARAGRAPH = "\n\nend"  # a fence or HTML that takes this in was left open


def for_block(rule: Item) -> Section:
    return Section.of(name_for(rule.name), f"{_text(rule)}\n")


def for_file(rule: Item, folder: RulesFolder, opt_outs: Sequence[str]) -> Section:
    """For a rule with patterns. The section starts with the frontmatter."""
    values = {
        "list": "".join(f"\n  - {json.dumps(one, ensure_ascii=False)}" for one in rule.patterns),
        "quoted": " " + json.dumps(",".join(rule.patterns), ensure_ascii=False),
        "bare": " " + ",".join(rule.patterns),
    }
    head = frontmatter([f"{folder.scope_key}:{values[folder.scope_form]}", *folder.scoped_lines, *opt_outs])
    return Section.of(name_for(rule.key), head + _text(rule))


def as_file(section: Section) -> str:
    """The marker comes after the frontmatter, which must be first."""
    head, fence, text = section.text.partition("\n---\n")
    return head + fence + section.marker + text


def frontmatter(lines: Sequence[str]) -> str:
    return "\n".join(["---", *lines, "---\n"]) if lines else ""


def importing(name: str) -> Section:
    return Section.of(IMPORT, f"\n@{name}\n\n")


def pointers(lines: Sequence[str]) -> Section:
    return Section.of(POINTERS, "\n".join(["", _POINTERS_HEADING, "", *lines, "\n"]))


def line_for(rule: Item) -> str:
    return inline(rule) or _pointer(rule)


def inline(rule: Item) -> str | None:
    """A rule with patterns as one line, if that is no longer than the line that would point to it."""
    text = rule.body.strip()
    if not rule.globs or len(text.splitlines()) != 1 or len(text) > len(_pointer(rule)):
        return None
    return _contained(f"- {_scope(rule)}: {text}", rule)


def source_of(rule: Item) -> str:
    return keys.key_of(rule.path, f"{Kind.RULE.folder}/{rule.file.name}")


def _pointer(rule: Item) -> str:
    title = rule.description if len(rule.description) <= _LONGEST_TITLE else ""
    file = f"`{source_of(rule)}`"
    return _contained(f"- {_scope(rule)}: {f'{title} ({file})' if title else file}", rule)


def _scope(rule: Item) -> str:
    patterns = rule.patterns if rule.path else rule.globs
    return ", ".join(f"`{pattern}`" for pattern in patterns or [f"{rule.path}/"])


def _text(rule: Item) -> str:
    weight = "" if rule.priority is Priority.MEDIUM else f" ({rule.priority} priority)"
    heading = _contained(f"## Rule: {rule.description or rule.name}{weight}", rule)
    return f"\n{heading}\n\n{_contained(rule.body, rule)}\n"


def _contained(markdown: str, rule: Item) -> str:
    """As typed, except that it imports no file, hides nothing, holds no marker and leaves nothing open."""
    text = re.sub(r"\r\n?", "\n", markdown).strip("\n").rstrip().replace(MARK, "<!-- skillyard :")
    folder = rule.file.parent.parent.parent
    root = folder.parents[rule.path.count("/")] if rule.path else folder

    def disarmed(mention: re.Match[str]) -> str:
        path = mention[1].rstrip(".,;:!?")
        is_file = _LIKE_A_FILE.search(path) or any(os.path.isfile(one / path) for one in (folder, root))
        return f"`@{path}`{mention[1][len(path) :]}" if is_file else mention[0]

    parts = []
    for part, is_code in _split_at_code(text):
        if not is_code:
            part = re.sub(r"(?m)^([ >]*)<!--", r"\1\\<!--", part)
            if _MENTION.sub(disarmed, part) != part:  # a stray backtick would pair with the new ones
                part = _MENTION.sub(disarmed, part.replace("`", "&#96;"))
        parts.append(part)
    text = "".join(parts)
    return text + _closing(text)


def _split_at_code(text: str) -> Iterator[tuple[str, bool]]:
    """No agent takes `@path` in backticks or a fence for an import. One does in indented code."""
    data, done = text.encode(), 0
    for event, span in pyromark.events_with_range(text.replace("<!--", "x!--")):
        match event:
            case {"Code": _} | {"Start": {"CodeBlock": {"Fenced": _}}}:
                yield data[done : span["start"]].decode(), False
                yield data[span["start"] : span["end"]].decode(), True
                done = span["end"]
    yield data[done:].decode(), False


def _closing(text: str) -> str:
    data = (text + _LAST_PARAGRAPH).encode()
    for event, span in pyromark.events_with_range(data.decode()):
        if span["end"] == len(data) and event != {"Start": "Paragraph"}:
            block = data[span["start"] :].decode()
            if fence := re.match(r"`{3,}|~{3,}", block):
                return f"\n{fence[0]}"
            if event == {"Start": "HtmlBlock"}:
                opened = _OPEN_HTML.match(block)
                ending = opened and (f"</{opened[1].lower()}>" if opened[1] else "?>" if opened[2] else "]]>")
                return f"\n<!-- {ending or ''} -->"
            break
    return ""
