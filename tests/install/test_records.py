"""The toml and the lock, as text."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.inventory import config, config_editing, keys, lock
from skillyard.inventory.config import Acceptance, Wanted

PATH = Path("file")
KEYS = st.text("ab.-_ é/'", min_size=1, max_size=5).filter(lambda key: not keys.trouble_with([key]))
TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)
PATHS = TEXT.filter(lambda path: not path.startswith("/") and ".." not in path)
LAYOUTS = [
    "",
    "# only a comment",
    '# top\nagents = ["codex"]  # why\n\n'
    '[skills]\n# about m\nm = { source = "s" }  # pinned\n\n# about lint\n[lint]\nadvice = true\n',
    '[skills.m]  # why\nsource = "s"\n\n[lint]\nadvice = true\n\n[skills.x]\nsource = "s"\n',
    '[skills]\nb = { source = "s" }\n[skills.m]  # why\nsource = "s"\n',
    '[skills]\nm.source = "s"  # why\n',
    'skills = { m = { source = "s" } }  # why\naudit = { accepted = [] }\n',
    'skills.m.source = "s"  # why\nlint.advice = true\naudit.accepted = []\n',
]


@settings(max_examples=50)
@given(st.dictionaries(KEYS, st.tuples(PATHS, st.lists(PATHS, min_size=1, max_size=3)), max_size=4))
def test_a_lock_reads_back_as_it_was_written(entries):
    skills = {
        key: lock.Locked(source=source, folder=source, files=dict.fromkeys(names, "sha256:" + "a" * 64))
        for key, (source, names) in entries.items()
    }
    assert lock.parse(lock.dump(skills), PATH) == skills
    assert lock.dump(dict(reversed(skills.items()))) == lock.dump(skills)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15)
@given(edits=st.dictionaries(KEYS | st.just("m"), st.none() | st.builds(Wanted, TEXT), max_size=3))
def test_an_edit_changes_those_skills_and_nothing_else(layout, edits):
    before = config.parse(layout.encode(), PATH)
    accepted = [Acceptance("m", "rule", "digest", "Why\nnot")]
    data = config_editing.with_acceptances(config_editing.with_skills(layout.encode(), edits), accepted)
    after = config.parse(data, PATH)
    assert after.skills == {key: wanted for key, wanted in (before.skills | edits).items() if wanted}
    assert (after.agents, after.lint, list(after.audit.accepted)) == (before.agents, before.lint, accepted)
    if edits.get("m", True):
        assert data.count(b"# ") >= layout.count("# ")


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_new_lines_go_in_order_and_the_rest_stays_byte_for_byte(mark, end):
    def saved(text):
        return (mark + text.replace("\n", end)).encode()

    added = config_editing.with_skills(saved(LAYOUTS[2]), {"z": Wanted("s"), "a": Wanted("s")})
    expected = LAYOUTS[2].replace("# about m", 'a = {source = "s"}\n# about m')
    assert added == saved(expected.replace("# pinned\n", '# pinned\nz = {source = "s"}\n'))
    assert config_editing.with_skills(added, {"a": None, "z": None}) == saved(LAYOUTS[2])
