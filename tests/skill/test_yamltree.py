import pytest

from skillyard.skill import yamltree
from skillyard.skill.limits import PastLimit


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("no", "no"),
        ("2025-01-02", "2025-01-02"),
        ("True", True),
        ("'true'", "true"),
        ("0x10", 16),
        ("007", 7),
        ("~", None),
    ],
)
def test_scalars_are_typed_by_yaml_1_2(typed, value):
    assert yamltree.parse(f"key: {typed}\n").get("key").value == value


def test_offsets_count_characters_after_emoji_and_crlf():
    text = "a: 🚀🚀\r\nb: 1.10\r\n"
    node = yamltree.parse(text).get("b")
    assert text[node.start : node.end] == node.text == "1.10"


def test_repeated_keys_stay_visible():
    assert [node.text for _, node in yamltree.parse("a: x\na: y\n").pairs] == ["x", "y"]


@pytest.mark.parametrize(("text", "offset"), [("é: x: y\n", 4), ("é: \x01\n", 3), ("a: *b\n", 3)])
def test_errors_have_a_place(text, offset):
    with pytest.raises(yamltree.YamlError) as raised:
        yamltree.parse(text)
    assert raised.value.offset == offset


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 30_000, "nested deeper"),
        ("a: " + "x" * 300_000, "longer than"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99)),
            "aliases expand",
        ),
    ],
    ids=["deep", "long", "bomb"],
)
def test_limits(text, cause):
    with pytest.raises(PastLimit, match=cause):
        yamltree.parse(text)
