import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.jsyaml import MAX_REWRITES, InvalidYaml, Opaque, load
from skillyard.skill.limits import PastLimit

INVALID = object()


def outcome(text, version):
    try:
        return load(text, version)
    except InvalidYaml:
        return INVALID


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: yes", {"a": "yes"}),
        ("a: 2025-03-04", {"a": Opaque.DATE}),
        ("a: !!str 12", {"a": "12"}),
        ("a: !odd text", INVALID),
        ("a: x\na: y", INVALID),
        ("a: {b: x, b: y}", INVALID),
        ("a: &base {b: x}\n<<: *base", {"a": {"b": "x"}, "b": "x"}),
        ("a: &amp; more", {"a": "more"}),
        ("a: x\u2028y", {"a": "x\u2028y"}),
        ('a: "â€\x9d"', {"a": "â€\x9d"}),
        ("a: â€\x9d", INVALID),
        (r"a: \ud83d\ude80", {"a": r"\ud83d\ude80"}),
        ("a: x\n\t\nb: y", {"a": "x", "b": "y"}),
        ("a: |\n  \tx", {"a": "\tx\n"}),
        ("a:\n-\tx", {"a": ["x"]}),
        ("a:\n\t- x\n\t- y", INVALID),
    ],
)
@pytest.mark.parametrize("version", [3, 4])
def test_what_both_versions_agree_on(text, expected, version):
    assert outcome(text, version) == expected


@pytest.mark.parametrize(
    ("text", "three", "four"),
    [
        ("a: 1_000", {"a": Opaque.NUMBER}, {"a": "1_000"}),
        ("a: [x,, y]", {"a": ["x", "y"]}, INVALID),
        ("a: 0o17", {"a": "0o17"}, {"a": Opaque.NUMBER}),
        ("a:\n\tb: x", {"a": None, "b": "x"}, INVALID),
        ('a: "x" then: y', {"a": "x", "then": "y"}, INVALID),
        ('a: "x \n  y"', {"a": "x  y"}, {"a": "x y"}),
    ],
)
def test_where_the_versions_differ(text, three, four):
    assert (outcome(text, 3), outcome(text, 4)) == (three, four)


@given(st.text(), st.sampled_from([3, 4]))
def test_json_strings_read_back(text, version):
    assert load(f"a: {json.dumps(text)}", version) == {"a": text}


def test_endless_irregular_lines_are_refused():
    with pytest.raises(PastLimit):
        load("".join(f"\tkey{n}: x\n" for n in range(MAX_REWRITES + 1)), 3)
