import pytest

from skillyard.errors import Refusal, UnusableInput
from skillyard.sources import limits
from support.remotes import Submodule, Symlink, skill_text, skills

LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"


@pytest.fixture
def offered(github, offer):
    def make(files, suffix=""):
        github.repo("o/tools", files)
        return offer("o/tools" + suffix)

    return make


def paths(offer):
    return [skill.path for skill in offer.skills]


def test_broken_skills_are_offered_with_file_line_and_cause(offered):
    found = offered(
        {
            "skills/colon/SKILL.md": "---\nname: colon\ndescription: Use when: asked\n---\n",
            "skills/bare/SKILL.md": "# Nothing\n",
            "skills/mute/SKILL.md": "---\nname: mute\n---\n",
            "skills/lower/skill.md": skill_text("lower"),
            "skills/deep/SKILL.md": f"---\nname: deep\nx: {'[' * 99}{']' * 99}\n---\n",
            "skills/away": Symlink("/etc"),
            "skills/module": Submodule(),
            "skills/large/SKILL.md": skill_text("large"),
            "skills/large/model.bin": LFS_POINTER,
            "skills/bom/SKILL.md": "\ufeff" + skill_text("bom").replace("\n", "\r\n"),
            "skills/nameless/SKILL.md": "---\ndescription: Fine.\n---\n",
            "docs/skill.md": "A page of the manual.",
            "vendor/library": Submodule(),
        }
    )
    problems = {skill.name: skill.problem for skill in found.skills}
    assert (problems.pop("bom"), problems.pop("nameless")) == (None, None)
    expected = {
        "colon": ("skills/colon/SKILL.md:3: ", '"Use when: asked"'),
        "bare": ("skills/bare/SKILL.md:1: ", "no frontmatter"),
        "mute": ("skills/mute/SKILL.md:2: ", "no `description`"),
        "lower": ("skills/lower/skill.md:1: ", "exactly SKILL.md"),
        "deep": ("skills/deep/SKILL.md:1: ", "limit"),
        "away": ("skills/away: ", "leads out"),
        "large": ("skills/large/model.bin: ", "Git LFS"),
        "module": ("skills/module: ", "submodule"),
    }
    assert problems.keys() == expected.keys()
    for name, (place, cause) in expected.items():
        assert problems[name].startswith(place)
        assert cause in problems[name]


def test_copies_links_and_inner_skills_are_not_offered_again(offered, offer):
    files = (
        skills("a", "b") | skills("a", under=".claude/skills") | skills("inner", under="skills/b/examples")
    )
    files |= {"other/b/SKILL.md": skill_text("b", "Another."), ".agents/skills": Symlink("../skills")}
    assert paths(offered(files | skills("c", under="node_modules"))) == ["skills/a", "skills/b", "other/b"]
    assert paths(offer("o/tools@inner")) == ["skills/b/examples/inner"]
    linked = offer("o/tools/.agents/skills")
    assert paths(linked) == [".agents/skills/a", ".agents/skills/b"]
    assert list(linked.content(linked.skills[0]).entries) == ["SKILL.md"]


def test_a_skill_at_the_top_is_named_after_the_repository(offered):
    found = offered({"SKILL.md": "---\ndescription: Top.\n---\n"} | skills("a"))
    assert [(skill.name, skill.path) for skill in found.skills] == [("a", "skills/a"), ("tools", "")]


def test_a_skill_is_chosen_by_name_folder_or_a_sites_spelling(offered, offer):
    offered({".agents/skills/pdf/SKILL.md": skill_text("PDF Tools")} | skills("other"))
    for name in ("PDF Tools", "pdf-tools", "pdf", "agents-skills-pdf"):
        assert paths(offer(f"o/tools@{name}")) == [".agents/skills/pdf"]
    with pytest.raises(UnusableInput, match="no skill or plugin named 'nope'"):
        offer("o/tools@nope")
    with pytest.raises(UnusableInput, match="no folder 'nope'"):
        offer("o/tools/nope")


def test_a_file_inside_a_skill_stands_for_the_skill(offered, offer):
    offered(skills("a", "b") | {"skills/a/docs/x.md": "x", "README.md": "x"})
    found = offer("https://github.com/o/tools/blob/main/skills/a/docs/x.md")
    assert (paths(found), str(found.source)) == (["skills/a"], "github:o/tools/skills/a#main")
    assert paths(offer("https://github.com/o/tools/blob/main/README.md")) == ["skills/a", "skills/b"]


def test_what_lies_outside_a_skill_can_be_asked_about(offered):
    found = offered(skills("a", "b") | {"skills/b/notes.md": "x", "shared/style.md": "x"}, "/skills/a")
    assert paths(found) == ["skills/a"]
    assert found.holder("skills/a/../b/notes.md").name == found.holder("skills/b").name == "b"
    assert found.exists("skills/a/../../shared/style.md")
    assert found.holder("shared/style.md") is None
    assert not found.exists("skills/b/absent.md")
    assert not found.exists("../outside")


def test_links_that_go_round_are_left_out(offered):
    links = {
        "a/to-b": "../b",
        "b/to-a": "../a",
        "a/x": "y",
        "a/y": "x",
        "a/top": "../..",
        "a/gone": "nothing",
    }
    found = offered(skills("a", "b") | {f"skills/{name}": Symlink(to) for name, to in links.items()})
    assert list(found.content(found.skills[0]).entries) == ["SKILL.md", "to-b/SKILL.md"]
    assert len(found.skipped(found.skills[0])) == 5


def test_one_unsafe_skill_is_refused_and_spoils_no_other(offered):
    cases = [
        ({"Notes.md": "1", "notes.md": "2"}, "one and the same"),
        ({"Docs/a": "1", "docs/b": "2"}, "one and the same"),
        ({"caf\u00e9": "1", "cafe\u0301": "2"}, "one and the same"),
        ({".GIT/config": ""}, "git's own"),
        ({"x/.g\u200cit/config": ""}, "git's own"),
        ({"git~1/config": ""}, "git's own"),
        ({"../up": ""}, "leads out"),
        ({"a:b": ""}, "Windows"),
        ({"a\\b": ""}, "Windows"),
        ({"NUL.txt": ""}, "Windows"),
        ({"dot./a": ""}, "Windows"),
        ({"a\x1b[2J": ""}, r"\\x1b"),
        ({"caf\udce9": ""}, "not UTF-8"),
        ({"n" * 256: ""}, "255 bytes"),
        ({"model.bin": LFS_POINTER}, "Git LFS"),
        ({"library": Submodule()}, "submodule"),
        ({"passwords": Symlink("/etc/passwd")}, "leads out"),
        ({"drive": Symlink("C:\\Users")}, "leads out"),
        ({"top": Symlink("../.."), "beyond": Symlink("top/..")}, "leads out"),
    ]
    files = skills("good", *(f"s{number}" for number in range(len(cases))))
    for number, (extra, _) in enumerate(cases):
        files |= {f"skills/s{number}/{name}": content for name, content in extra.items()}
    found = offered(files)
    for number, (_, cause) in enumerate(cases):
        with pytest.raises(Refusal, match=cause):
            found.content(found.skill_at(f"skills/s{number}"))
    assert list(found.content(found.skill_at("skills/good")).entries) == ["SKILL.md"]


def test_links_cannot_multiply_a_skill_past_the_limits(offered, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SKILL_FILES", 500)
    files = {f"d{level}/{side}": Symlink(f"../d{level + 1}") for level in range(30) for side in "lr"}
    found = offered(files | {"d30/file": "x", "skills/a/all": Symlink("../../d0")} | skills("a"))
    with pytest.raises(Refusal, match="more files than Skillyard's limit of 500"):
        found.content(found.skills[0])
