"""Writing systems, by code point: a pattern with these ranges takes milliseconds to compile."""


def is_cjk(character: str) -> bool:
    """Whether this is a Chinese, Japanese or Korean letter. Those join their neighbours without a space."""
    return (
        "\u3005" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7a3"
        or "\uf900" <= character <= "\ufaff"
        or "\U00020000" <= character <= "\U000323af"
    ) and character.isalpha()


def is_hiragana(character: str) -> bool:
    return "\u3041" <= character <= "\u309f"


def is_katakana(character: str) -> bool:
    return "\u30a1" <= character <= "\u30ff"


def is_hangul(character: str) -> bool:
    return "\uac00" <= character <= "\ud7a3"
