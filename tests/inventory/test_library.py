import pytest

import skillyard
from skillyard.errors import UnusableInput
from skillyard.skill.limits import MAX_FILE_BYTES
from support.world import link, skill_text, write, write_skill


def test_finds_namesakes_at_any_depth(tmp_path):
    kafka = write_skill(tmp_path / "a/deep/down/tune", "Tunes Kafka brokers.")
    redis = write_skill(tmp_path / "b/tune", "Tunes caches.", body="Start with Redis.")
    library = skillyard.Library.from_folders([tmp_path / "a", str(tmp_path / "b")])
    first, second = library.search("tune redis")
    assert [(match.name, match.path) for match in (first, second)] == [("tune", redis), ("tune", kafka)]
    assert first.score > second.score > 0
    assert library.search("tune redis", limit=1) == [first]
    assert [match.path for match in library.offer("tune the Kafka brokers")] == [kafka]
    assert library.offer("thanks") == []


def test_links_copies_and_overlapping_folders_count_once(tmp_path):
    file = write_skill(tmp_path / ".agents/skills/ship")
    write_skill(tmp_path / ".github/skills/ship")
    link(tmp_path / ".claude/skills/ship", file.parent)
    library = skillyard.Library.from_folders([tmp_path, tmp_path / ".claude"])
    assert [match.path for match in library.search("ship")] == [file]


def test_reads_files_as_they_are_saved_and_names_those_it_cannot(tmp_path):
    write(
        tmp_path / "a/SKILL.md", skill_text("a", "Use when: Verträge").replace("\n", "\r\n").encode("utf-16")
    )
    huge = write(tmp_path / "huge/SKILL.md", b"x" * (MAX_FILE_BYTES + 1))
    library = skillyard.Library.from_folders(tmp_path)
    assert [match.description for match in library.search("Vertrag")] == ["Use when: Verträge"]
    assert (len(library), list(library.skipped)) == (1, [huge])


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(UnusableInput, match="nowhere is not a folder"):
        skillyard.Library.from_folders([tmp_path / "nowhere"])
