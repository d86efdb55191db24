import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.evals.copies import fixture_files
from skillyard.evals.suites.finder import load
from skillyard.inventory.items import PACK_RECORD
from skillyard.skill.starter_cases import starter_cases
from support.evaluating import case_folder, notes_skill, triggers
from support.world import link, write, write_skill

FIRES, QUIET = ("trigger", True, ["Fires"]), ("trigger", False, ["Fires"])
JUDGED = ("outcome", None, ["Judged"])


def shapes(folder):
    suites = load([folder])
    assert suites.problems == []
    return [(case.kind, case.should_fire, [type(c).__name__ for c in case.checks]) for case in suites.cases]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("evals.json", {"evals": [{"id": 1, "prompt": "p", "assertions": ["a"]}]}, [JUDGED]),
        ("evals.json", {"evals": [{"prompt": "p", "expectations": ["a"], "expected_output": "o"}]}, [JUDGED]),
        ("evals.json", [{"task": "p", "assertions": [{"id": "1.1", "text": "a"}]}], [JUDGED]),
        ("evals.json", {"cases": [{"prompt": "p", "expected_output": "o"}]}, [JUDGED]),
        (
            "evals.json",
            [
                {"question": "p", "expected_skill": "its-old-name", "expected_behavior": ["a"]},
                {"question": "p", "expected_skill": None, "expected_behavior": ["a"]},
            ],
            [("outcome", True, ["Judged", "Fires"]), QUIET],
        ),
        ("eval_queries.json", [{"query": "p", "should_trigger": True}], [FIRES]),
        ("trigger-fixtures.json", {"queries": [{"q": "p", "expect": "no-trigger"}]}, [QUIET]),
        ("triggering.json", [{"query": "p", "expected_skill": s} for s in ("notes", "x")], [FIRES, QUIET]),
        (
            "eval.yaml",
            "scenarios:\n"
            "- {name: n, prompt: p, rubric: [a], assertions: [{type: output_contains, value: x}]}",
            [("outcome", True, ["Regex", "Judged", "Fires"])],
        ),
    ],
)
def test_dialects(world, name, content, expected):
    write(notes_skill(world) / "evals" / name, content)
    assert shapes(world.project) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_cases(world, encoding):
    skill = notes_skill(world)
    triggers(skill, this=True)
    case_folder(skill, "one", "Two\nlines é", {"runs": 2}, a={"type": "regex", "pattern": "a"})
    clean = load([skill]).cases
    for file in [file for file in (skill / "evals").rglob("*") if file.is_file()]:
        file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert load([skill]).cases == clean
    assert len(clean) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("evals.json", '[\n {"prompt": p}]', "evals.json:2:13: not valid JSON"),
        ("evals.json", '[{"prompt": "p",}]', "trailing comma"),
        ("evals.json", "// Ours\n[]", "a comment is not allowed"),
        ("evals.json", "```json\n[]\n```", "code fence"),
        ("evals.JSON", "", "the file is empty"),
        ("a/prompt.md", "---\nruns: 2\np", "no closing `---`"),
        ("evals.json", [{"prompt": "p"}], "case 1: nothing is checked"),
        ("evals.json", [{"prompt": 1}], "case 1: Expected `str`, got `int` - at `prompt`"),
        ("evals.json", b'[{"prompt": "caf\xe9"}]', "byte 0xE9 is not UTF-8"),
        ("evals.json", "[" * 100_000, "nested too deeply"),
        ("evals.json", [{"prompt": "p", "assertions": ["a"], "files": ["../../x"]}], "`../../x` leads out"),
        ("evals.json", [{"prompt": "p", "assertions": ["a"], "files": ["/x"]}], "`/x` leads out"),
        ("a/prompt.md", "---\nname: a\nruns: [\n---\np", "prompt.md:4:1: not valid YAML"),
        ("a/prompt.md", "---\nrun: 2\n---\np", "unknown field `run`"),
        ("a/prompt.md", "---\nenv: {PATH: x}\n---\np", "EVAL_"),
        ("a/prompt.md", "p", "no graders"),
        ("a/case.yaml", "prompt: p\ngraders: [{name: g, type: regex, pattern: (}]", "regex is not valid"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_place(world, name, content, message):
    write(notes_skill(world) / "evals" / name, content)
    (problem,) = load([world.project]).problems
    assert message in problem


def test_a_link_cannot_lead_out_of_the_suite(world):
    skill = notes_skill(world)
    link(skill / "evals/data.txt", write(world.top / "private.txt", "x"))
    write(skill / "evals/evals.json", [{"prompt": "p", "assertions": ["a"], "files": ["data.txt"]}])
    assert "`data.txt` leads out" in load([skill]).problems[0]


def test_a_suite_elsewhere_finds_its_skill_by_name(world):
    skill = write_skill(world.project / "skills/notes").parent
    triggers(world.project / "testing/notes", this=True)
    assert [subject.folder for subject in load([world.project / "testing"]).cases[0].subjects] == [skill]


def test_links_and_copies_are_one_skill(world):
    skill = notes_skill(world)
    triggers(skill, this=True)
    link(world.project / ".claude/skills/notes", skill)
    triggers(write_skill(world.project / ".gemini/skills/notes").parent, this=True)
    assert shapes(world.project) == shapes(world.project / ".claude") == [FIRES]


def test_any_json_gives_cases_or_a_message(world):
    keys = st.sampled_from(["type", "text", "pattern", "path", "phrase", "tool", "target"])
    leaves = (
        st.none() | st.booleans() | st.integers() | st.sampled_from(["", "x", "(", "regex", "file_exists"])
    )
    skill = notes_skill(world)

    @given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=6))
    def check(value):
        write(skill / "evals/evals.json", json.dumps([{"prompt": "p", "assertions": [value]}]))
        suites = load([skill])
        assert len(suites.cases) + len(suites.problems) == 1

    check()


def test_starter_cases_come_from_the_description_or_from_what_is_given(world):
    skill = notes_skill(world)
    for path, text in starter_cases("notes", "Drafts notes. Use when asked for a changelog.").items():
        write(skill / path, text)
    assert shapes(skill) == [FIRES, QUIET, QUIET, JUDGED]
    assert load([skill]).cases[0].prompt == "I need a changelog."
    assert all("Sum it up." in text for text in starter_cases("notes", "", request="Sum it up.").values())
    assert (
        starter_cases("a", "Use when text is added or changed.")["evals/eval_queries.json"].count("true") == 1
    )


def test_cases_under_test_cases_with_files_that_are_written_out(world):
    skill = notes_skill(world)
    write(skill / "evals/b.txt", "From the disk.")
    files = [{"path": "src/a.py", "content": "x = 1\n"}, {"path": "b.txt"}, {"path": "empty", "content": ""}]
    write(skill / "evals/evals.json", {"test_cases": [{"prompt": "p", "assertions": ["a"], "files": files}]})
    (case,) = load([skill]).cases
    written = {name: file.data for name, file in fixture_files(case).items()}
    assert written == {"src/a.py": b"x = 1\n", "b.txt": b"From the disk.", "empty": b""}
    files[0]["path"] = "../a.py"
    write(skill / "evals/evals.json", [{"prompt": "p", "assertions": ["a"], "files": files}])
    assert "leads out of the project" in load([skill]).problems[0]


def test_a_skill_has_its_suites_from_elsewhere_in_the_repository(world):
    notes, other = (write_skill(world.project / "skills" / name).parent for name in ("notes", "other"))
    write(world.project / "tests/notes/evals.json", [{"prompt": "own", "assertions": ["a"]}])
    write(world.project / "tests/other/evals.json", "broken")
    shared = [{"query": name, "expected_skill": name} for name in ("notes", "other")]
    write(world.project / "evals/triggering.json", shared)
    suites = load([notes])
    assert (sorted(case.prompt for case in suites.cases), suites.problems) == (["notes", "own"], [])
    assert len(load([notes, world.project / "tests/notes"]).cases) == 2
    assert len(load([other]).problems) == 1


def test_packed_output_holds_no_further_cases(world):
    skill = notes_skill(world)
    triggers(skill, this=True)
    shutil.copytree(skill, world.project / "dist/kit/skills/notes")
    write(world.project / "dist/kit" / PACK_RECORD, {})
    assert [len(load([path]).cases) for path in (world.project, skill)] == [1, 1]
