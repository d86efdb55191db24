import random

import pytest

from skillyard.util.line_ends import restored, with_lf


@pytest.mark.parametrize(
    ("old", "edit", "saved"),
    [
        ("a\r\nb\r\n", "a\nx\nb\n", "a\r\nx\r\nb\r\n"),
        ("a\nb\r\nc\r\n", "x\na\nb\nc\n", "x\r\na\nb\r\nc\r\n"),
        ("a\r\nb\nc\n", "a\nb\nc\nx", "a\r\nb\nc\nx"),
        ("a\r\nb\r\n\n", "a\n\nb\n\n", "a\r\n\r\nb\r\n\n"),
        ("", "x\n", "x\n"),
    ],
)
def test_a_line_keeps_its_end_and_a_new_one_gets_the_usual(old, edit, saved):
    assert restored(edit, like=old) == saved


def test_no_edit_changes_no_byte():
    draw = random.Random(3)
    for _ in range(500):
        text = "".join(draw.choices(["a", "b", "\n", "\r\n", "\r"], k=12))
        assert restored(with_lf(text), like=text) == text
