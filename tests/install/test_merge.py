import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.changes.content import File, Folder
from skillyard.inventory.fingerprints import fingerprints
from skillyard.planning.merge import merge


def folder(files):
    return Folder({name: data if isinstance(data, File) else File(data) for name, data in files.items()})


def merged(base, mine, theirs):
    return merge(fingerprints(folder(base)), lambda: folder(base), folder(mine), folder(theirs))


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        ({"a": b"1"}, {}, {"a": b"1"}, {}),
        ({"a": b"1\n"}, {"a": b"1\r\n"}, {}, {}),
        ({"a": b"1"}, {"a": File(b"1", True)}, {"a": b"2"}, {"a": File(b"2", True)}),
        ({"a": b"1"}, {"a": b"2"}, {"a": File(b"1", True)}, {"a": File(b"2", True)}),
        ({}, {"__pycache__/a": b"\0"}, {"b": b"1"}, {"__pycache__/a": b"\0", "b": b"1"}),
        ({"a": b"1"}, {"a": b"1"}, {"A": b"1"}, {"A": b"1"}),
        ({"a": b"\xe4\n.\n.\nb"}, {"a": b"\xf6\n.\n.\nb"}, {"a": b"\xe4\n.\n.\nc"}, {"a": b"\xf6\n.\n.\nc"}),
    ],
)
def test_clean_merges(base, mine, theirs, expected):
    result = merged(base, mine, theirs)
    assert (result.folder({}), result.conflicts) == (folder(expected), {})


@pytest.mark.parametrize(
    ("base", "mine", "theirs"),
    [
        ({"a": b"1"}, {"a": b"2"}, {}),
        ({"a": b"1"}, {}, {"a": b"2"}),
        ({}, {"a": b"1"}, {"a": b"2"}),
        ({"a": b"\0"}, {"a": b"\0\1"}, {"a": b"\0\2"}),
        ({}, {"a": b"1"}, {"a/b": b"2"}),
        ({}, {"a": b"1"}, {"A": b"2"}),
    ],
)
def test_conflicts_offer_both_sides(base, mine, theirs):
    result = merged(base, mine, theirs)
    assert result.conflicts
    assert result.folder({name: c.mine for name, c in result.conflicts.items()}) == folder(mine)
    assert result.folder({name: c.theirs for name, c in result.conflicts.items()}) == folder(theirs)


@settings(max_examples=40)
@given(st.sets(st.integers(0, 9)), st.sets(st.integers(0, 9)))
def test_a_merge_has_every_edit_of_both_sides_or_is_a_conflict(my_lines, their_lines):
    def version(**edits):
        words = {line: word for word, lines in edits.items() for line in lines}
        return {"a": "".join(f"{words.get(n, 'base')} {n}\nbetween {n}\n" for n in range(10)).encode()}

    result = merged(version(), version(mine=my_lines), version(theirs=their_lines))
    assert bool(result.conflicts) == bool(my_lines & their_lines)
    if not result.conflicts:
        assert result.folder({}) == folder(version(mine=my_lines, theirs=their_lines))
