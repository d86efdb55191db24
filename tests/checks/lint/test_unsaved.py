from skillyard.changes.content import File, Folder
from skillyard.checks.lint.unsaved import lint_draft
from support.world import skill_text


def test_a_link_to_a_neighbour_is_broken_only_if_the_draft_is_all_there_will_be():
    text = skill_text("pay", body="See [it](../bill/SKILL.md) and [this](gone.md).\n")
    files = Folder({"SKILL.md": File(text.encode())})
    assert [found.rule for found in lint_draft("pay", files, None)] == ["outside-link", "broken-link"]
    assert [found.rule for found in lint_draft("pay", files, None, is_whole=True)] == ["broken-link"] * 2
