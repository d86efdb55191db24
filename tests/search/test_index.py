import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.search import builder
from skillyard.search.freshness import Watch
from skillyard.search.index import Index, Unusable
from skillyard.search.ranking import Document, InMemoryIndex
from skillyard.search.weights import Text
from support.prompts import RELATED, SKILLS
from support.world import write

DOCUMENTS = [Document(name, name, text, payload=f"of {name}") for name, text in SKILLS.items()]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache/index.sqlite"


def answers(ranker, prompts=RELATED):
    return [[(m.key, m.name, m.description, m.payload, m.score) for m in ranker.search(p)] for p in prompts]


def rebuilt(path, documents=DOCUMENTS):
    with builder.update(path, documents, Watch()) as index:
        return answers(index)


def test_a_reader_gets_what_was_built_until_a_file_changes(path, tmp_path):
    assert Index.open(path) is None
    watch = Watch()
    watch.file(tmp_path / "SKILL.md")
    builder.update(path, [*DOCUMENTS, Document("\udcff", "\0", "\ud800")], watch, "notes").close()
    with Index.open(path) as index:
        assert (index.notes(), index.get("\udcff").description, index.get("none")) == (
            "notes",
            "\ud800",
            None,
        )
        assert ("urlaub", "urlaub") in index.names()
        assert [match.payload for match in index.offer("帮我写周报")] == ["of zhoubao"]
    write(tmp_path / "SKILL.md", "")
    assert Index.open(path) is None


@settings(max_examples=15)
@given(st.lists(st.dictionaries(st.sampled_from("abcde"), st.sampled_from(DOCUMENTS[4:8])), max_size=4))
def test_any_series_of_updates_ranks_like_memory(tmp_path_factory, states):
    path = tmp_path_factory.mktemp("cache") / "index"
    for step, state in enumerate(states):
        documents = [Document(key, d.name, d.description, payload=str(step)) for key, d in state.items()]
        assert rebuilt(path, documents) == answers(InMemoryIndex(documents))


def test_a_build_that_keeps_being_stopped_gets_there_and_shows_nothing_before(path, monkeypatch):
    expected, weighed, weigh = answers(InMemoryIndex(DOCUMENTS[:5])), [], Text.of

    def weigh_two_of_three(*fields):
        weighed.append(fields)
        if len(weighed) % 3 == 0:
            raise KeyboardInterrupt
        return weigh(*fields)

    monkeypatch.setattr(builder, "_ROUND_SECONDS", 0)
    monkeypatch.setattr(Text, "of", weigh_two_of_three)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            rebuilt(path, DOCUMENTS[:5])
        assert Index.open(path) is None
    assert rebuilt(path, DOCUMENTS[:5]) == expected


def test_only_changed_text_is_weighed_again(path, monkeypatch):
    rebuilt(path)
    weighed, weigh = [], Text.of
    monkeypatch.setattr(Text, "of", lambda *fields: weighed.append(fields[0]) or weigh(*fields))
    rebuilt(path, [*DOCUMENTS[1:], Document("pdf-forms", "renamed", "")])
    assert weighed == ["renamed"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5000], lambda data: b"junk" * 999])
def test_a_damaged_file_is_replaced(path, damage):
    expected = rebuilt(path)
    path.write_bytes(damage(path.read_bytes()))
    assert Index.open(path) is None
    assert rebuilt(path) == expected
    Index.open(path).close()


def test_damage_to_any_page_is_mended(path):
    expected = rebuilt(path)
    data = path.read_bytes()
    for start in range(0, len(data), 4096):
        path.write_bytes(data[:start] + random.Random(start).randbytes(4096) + data[start + 4096 :])
        if index := Index.open(path):
            with index, suppress(Unusable):
                assert answers(index) == expected
        assert rebuilt(path) == expected


def test_another_versions_index_is_replaced(path):
    expected = rebuilt(path)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("UPDATE state SET version = '0'; DELETE FROM terms")
    assert Index.open(path) is None
    assert rebuilt(path) == expected


def test_without_a_place_to_write_it_answers_from_memory(path):
    write(path.parent, "a file where the folder should be")
    assert rebuilt(path) == answers(InMemoryIndex(DOCUMENTS))


def test_readers_beside_builders_see_one_whole_state(path):
    states = [DOCUMENTS, DOCUMENTS[::-2]]
    prompt = [" ".join(RELATED)]
    expected = [answers(InMemoryIndex(state), prompt) for state in states]

    def work(turn):
        builder.update(path, states[turn % 2], Watch()).close()
        with Index.open(path) as index:
            return answers(index, prompt)

    with ThreadPoolExecutor(4) as pool:
        assert all(found in expected for found in pool.map(work, range(12)))


def test_reading_imports_nothing_slow_or_foreign(path):
    rebuilt(path)
    program = """import sys
before = set(sys.modules)
from skillyard.search import index
from skillyard.search import markers
assert not markers.find("a `form`") and index.Index.open(sys.argv[1]).offer("fill in a `PDF` form")
print(*{name.partition(".")[0] for name in set(sys.modules) - before})"""
    loaded = set(subprocess.check_output([sys.executable, "-c", program, path], encoding="utf-8").split())
    assert loaded - sys.stdlib_module_names == {"skillyard"}
    assert not loaded & {"dataclasses", "hashlib", "pathlib", "typing"}
