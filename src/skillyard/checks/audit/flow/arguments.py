"""A command line."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from skillyard.checks.audit.flow.values import (
    Value,
)


class Arguments(Struct, frozen=True):
    """A command line, as far as programs agree on how to read one."""

    program: str
    words: Sequence[Value]
    stdin: Value

    @property
    def operands(self) -> list[Value]:
        return [word for word in self.words if not word.text.startswith("-")]

    def has(self, *flags: str) -> bool:
        """A one-letter flag also counts within a group such as `-rf`."""
        letters = {flag[1] for flag in flags if len(flag) == 2}
        return any(
            word.text in flags or (_is_group(word.text) and not letters.isdisjoint(word.text))
            for word in self.words
        )

    def from_operand(self, takes_value: Callable[[str], object], start: int = 0) -> Sequence[Value]:
        """The words that are left once the leading options end."""
        while start < len(self.words) and (option := self.words[start].text).startswith("-"):
            start += 2 if takes_value(option) else 1
        return self.words[start:]

    def after(self, *flags: str) -> list[Value]:
        """The values of these options: `-d x`, `-sd x`, `-d@x` or `--data=x`."""
        found: list[Value] = []
        for index, word in enumerate(self.words):
            flag, equals, value = word.text.partition("=")
            if word.text in flags or (_is_group(word.text) and f"-{word.text[-1]}" in flags):
                found += self.words[index + 1 : index + 2]
            elif equals and flag in flags:
                found.append(Value(value, word.taints))
            elif word.text[:2] in flags and not _is_group(word.text):
                found.append(Value(word.text[2:], word.taints))
        return found


def _is_group(text: str) -> bool:
    return text.startswith("-") and text[1:].isalpha() and text.isascii()
