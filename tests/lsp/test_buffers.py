from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygls.workspace import PositionCodec

from skillyard.agents.listing import Entry, Scope, State
from skillyard.doctor.cuts import lost_span
from skillyard.lsp.buffers import Buffer, Role
from skillyard.skill.document import Document
from skillyard.skill.saved import decode
from skillyard.skill.source import SkillSource
from support.world import skill_text

TEXTS = st.lists(st.sampled_from(["a", "ü", "🚀", "\n", "\r\n", "\f", "\u2028"]), max_size=12).map("".join)


@given(TEXTS, TEXTS, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_an_edit_gives_the_new_text_in_any_unit_of_columns(old, new, encoding):
    buffer = Buffer("", Path("SKILL.md"), Role.SKILL, old, 1, PositionCodec(encoding))
    edit = buffer.edit_to(new)
    assert (
        old[: buffer.offset(edit.range.start)] + edit.new_text + old[buffer.offset(edit.range.end) :] == new
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_that_was_not_edited_stands_for_the_file_as_it_is(encoding):
    data = "Grüße\r\n".encode(encoding)
    assert decode(data).holding("Grüße\r\n") == data


@pytest.mark.parametrize(
    ("description", "extra", "shown", "lost"),
    [
        (r'"a \"b\" \u00fc\n\\ c d"', "", 'a "b" ü \\ c…', 'd"'),
        ("'it''s a b'", "", "it's a", "b'"),
        ("a\n  b c", "", "a b", "c"),
        ("a b", "when_to_use: c d\n", "a b - c…", "d"),
        ("a b", "", "other", None),
    ],
)
def test_a_cut_is_found_however_the_text_is_written(description, extra, shown, lost):
    document = Document.parse(SkillSource("a", skill_text("a", description, extra).encode()))
    span = lost_span(document, Entry("a", Scope.PROJECT, State.CUT, shown=shown))
    assert (span and document.text[slice(*span)]) == lost
