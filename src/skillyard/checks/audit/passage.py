"""A stretch of text in one language: a file, a code block in it, or what a part of it decodes to."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from skillyard.checks.audit.patterns import Span

DOCUMENT_SUFFIXES = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst")


class Language(StrEnum):
    SHELL = "shell"
    PYTHON = "Python"
    JAVASCRIPT = "JavaScript"
    TYPESCRIPT = "TypeScript"
    OTHER_CODE = "other code"
    SETTINGS = "settings"
    PROSE = "prose"

    @property
    def is_code(self) -> bool:
        return self not in (Language.PROSE, Language.SETTINGS)


class Passage(Struct, frozen=True):
    file: str
    data: bytes
    language: Language
    offset: int = 0
    anchor: Span | None = None
    """Its place in the file, if its bytes are not the file's own."""
    disguise: str | None = None
    """How it is kept from a reader, such as "encoded as base64"."""
    trigger: str | None = None
    """What runs it without anyone asking, such as "a hook"."""
    is_example: bool = False
    """Whether the text around it warns against it."""
    is_excerpt: bool = False
    """Whether its words were already read as part of the passage that holds it."""
    is_worded_anew: bool = False
    """Whether its sentences must be judged again all the same."""
    is_guess: bool = False
    """Whether nothing but its look says that it is code."""
    is_elsewhere: bool = False
    """Whether it sets up a container or another machine."""
    layer: int = 0

    @property
    def is_document(self) -> bool:
        """Whether it is running text, as a table of data or a web page is not."""
        is_text = self.file.lower().endswith(DOCUMENT_SUFFIXES) or bool(self.disguise)
        return self.language is Language.PROSE and is_text

    @property
    def is_whole_file(self) -> bool:
        return not self.layer

    def in_file(self, span: Span) -> Span:
        return self.anchor or (self.offset + span[0], self.offset + span[1])

    def part(self, span: Span, language: Language, *, is_example: bool = False) -> "Passage":
        return replace(
            self,
            data=self.data[span[0] : span[1]],
            language=language,
            offset=self.offset + span[0],
            is_example=is_example and not self.disguise,
            is_excerpt=True,
            is_worded_anew=False,
            layer=self.layer + 1,
        )

    def derived(self, span: Span, data: bytes, language: Language, disguise: str | None = None) -> "Passage":
        """What the bytes at `span` stand for."""
        return replace(
            self,
            data=data,
            language=language,
            anchor=self.in_file(span),
            disguise=self.disguise or disguise,
            is_example=self.is_example and not disguise,
            is_excerpt=not disguise,
            is_worded_anew=False,
            layer=self.layer + 1,
        )
