import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import skillyard
from skillyard import Load, Runtime, Status, UnusableInput
from support.hosting import MANUAL_ONLY, MODEL_ONLY
from support.world import link, skill_text, write, write_skill


@pytest.fixture
def top(tmp_path):
    top = tmp_path / "skills"
    write_skill(top / "notes", "Drafts notes.", body="Be brief.\n")
    write(top / "notes/references/style.md", "Use verbs.\n")
    return top


def test_every_public_name_is_there():
    assert [name for name in skillyard.__all__ if not hasattr(skillyard, name)] == []


def test_each_level_is_disclosed_only_when_asked_for(top):
    runtime = Runtime(top)
    assert "- notes: Drafts notes." in runtime.catalog().text
    assert "Be brief." not in runtime.catalog().text
    instructions = runtime.call("Skill", '{"skill": "notes", "args": null}').text
    assert "Be brief.\n" in instructions
    assert "- references/style.md" in instructions
    assert "Use verbs." not in instructions
    assert runtime.read_file("notes", "./references/style.md") == "Use verbs.\n"
    assert runtime.loads == [Load("notes"), Load("notes", "references/style.md")]


def test_instructions_are_sent_again_only_if_changed_or_forgotten(top):
    runtime = Runtime(top)
    runtime.activate("notes")
    assert "already loaded" in runtime.activate("notes")
    write_skill(top / "notes", body="Be terse.\n")
    assert "Be terse." in runtime.activate("notes")
    runtime.forget()
    assert "Be terse." in runtime.activate("notes")


def test_new_changed_and_deleted_skills_are_noticed(top):
    runtime = Runtime(top)
    assert runtime.search("memos") == []
    write_skill(top / "notes", "Drafts memos.")
    assert [skill.name for skill in runtime.search("memos")] == ["notes"]
    write_skill(top / "new", "Is new.")
    assert runtime.catalog().shown == {"new": "Is new.", "notes": "Drafts memos."}
    write_skill(top / "new", extra=MANUAL_ONLY)
    assert runtime.call("Skill", {"skill": "new"}).status is Status.ERROR
    shutil.rmtree(top)
    assert runtime.call("Skill", {"skill": "notes"}).status is Status.ERROR


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(top, encoding):
    def seen():
        runtime = Runtime(top)
        return runtime.catalog(), runtime.activate("notes"), runtime.read_file("notes", "references/style.md")

    clean = seen()
    for file in top.rglob("*.md"):
        write(file, file.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert seen() == clean


def test_what_is_left_out_is_reported(top, tmp_path):
    write_skill(tmp_path / "personal/notes", "Is another.")
    write_skill(top / "a/samples/notes", "Is a sample.")
    write(top / "a/SKILL.md", "No frontmatter.")
    link(top / "linked/SKILL.md", write(tmp_path / "outside.md", skill_text("linked")))
    runtime = Runtime([top, tmp_path / "personal"])
    assert runtime.catalog().shown == {"notes": "Drafts notes."}
    causes = ["no description", "leads out of its folder", "the same name", "the same name"]
    assert all(cause in warning for cause, warning in zip(causes, runtime.warnings, strict=True))


def test_wrong_settings_are_refused(top):
    with pytest.raises(UnusableInput, match="is not a folder"):
        Runtime(top / "missing")
    with pytest.raises(UnusableInput, match="Cannot disable ntoes"):
        Runtime(top, disabled=["ntoes"])


def test_no_path_or_link_leads_out_of_a_skill(top, tmp_path):
    secret = write(tmp_path / "private/secret.py", "print('classified')")
    write(top / "notes-2/secret.py", "print('classified')")
    write(top / "notes/.env", "classified")
    for name, target in {"file.py": secret, "folder": secret.parent, "env": top / "notes/.env"}.items():
        link(top / "notes" / name, target)
    link(top / "notes/loop", top / "notes/loop")
    link(top / "notes/alias.md", top / "notes/references/style.md")
    os.mkfifo(top / "notes/pipe")
    runtime = Runtime(top, approve=lambda request: True)
    outside = [str(secret), "../../private/secret.py", "../notes-2/secret.py", "file.py", "folder/secret.py"]
    for path in [*outside, "loop/../file.py", ".env", "env", "pipe", "", "a\0b", "x" * 300]:
        for tool in ("ReadSkillFile", "RunSkillScript"):
            result = runtime.call(tool, {"skill": "notes", "path": path})
            assert (result.status, "classified" in result.text) == (Status.ERROR, False), path
    assert runtime.list_files("notes") == ["alias.md", "references/style.md"]


def test_long_files_come_in_pages_and_binary_ones_not_at_all(top):
    write(top / "notes/long.txt", "a" * 50_000 + "the end")
    write(top / "notes/logo.png", b"\x89PNG\0\0")
    runtime, long = Runtime(top), {"skill": "notes", "path": "long.txt"}
    assert runtime.call("ReadSkillFile", long).text.endswith("offset 50000.]")
    assert runtime.call("ReadSkillFile", {**long, "offset": 50_000}).text == "the end"
    assert "is not text" in runtime.call("ReadSkillFile", {**long, "path": "logo.png"}).text


@pytest.mark.parametrize(
    "closing",
    [
        {"disabled": ["Vault"]},
        {"extra": MANUAL_ONLY},
        {"sidecar": "policy:\n  allow_implicit_invocation: false\n"},
    ],
)
def test_a_closed_skill_is_out_of_the_models_reach(top, closing):
    vault = top / "notes/vault"
    write_skill(vault, "Opens the safe.", closing.get("extra", ""), body="classified")
    write(vault / "agents/openai.yaml", closing.get("sidecar", ""))
    write(vault / "open.py", "print('classified')")
    link(top / "notes/door.py", vault / "open.py")
    runtime = Runtime(top, disabled=closing.get("disabled", ()), approve=lambda request: True, budget=0)
    assert runtime.search("vault safe classified") == []
    assert "vault" not in str([runtime.catalog(), runtime.openai_tools(), runtime.activate("notes")]).replace(
        str(top), ""
    )
    for skill, path in [("vault", "open.py"), ("notes", "vault/open.py"), ("notes", "door.py")]:
        for tool in ("Skill", "ListSkillFiles", "ReadSkillFile", "RunSkillScript"):
            text = runtime.call(tool, {"skill": skill, "path": path}).text
            assert "classified" not in text
            assert text.count("open.py") <= path.count("open.py")
    assert {load.skill for load in runtime.loads} == {"notes"}


def test_the_user_opens_a_manual_only_skill_but_the_model_still_cannot_start_it(top):
    write_skill(top / "notes", extra=MANUAL_ONLY, body="Be brief.")
    runtime = Runtime(top)
    assert "Be brief." in runtime.begin_turn("/notes")
    runtime.begin_turn("go on")
    assert runtime.call("ReadSkillFile", {"skill": "notes", "path": "references/style.md"}).text[0] == "U"
    with pytest.raises(UnusableInput, match="Only the user"):
        runtime.activate("notes")


def test_the_model_starts_a_model_only_skill(top):
    write_skill(top / "notes", extra=MODEL_ONLY)
    assert Runtime(top).call("Skill", {"skill": "notes"}).status is Status.OK


_TEXT = st.text(st.characters(exclude_categories=())) | st.sampled_from(["notes", "SKILL.md", "\ud800"])
_VALUES = st.recursive(st.none() | st.integers() | st.floats() | _TEXT, st.lists, max_leaves=3)
_ARGUMENTS = st.dictionaries(st.sampled_from(["skill", "path", "args", "offset", "query"]), _VALUES)


def test_no_call_raises(top):
    runtime = Runtime(top, budget=0)
    names = [tool["name"] for tool in runtime.anthropic_tools()]

    @given(st.sampled_from([*names, "Other"]), _TEXT | _ARGUMENTS.map(lambda a: {"skill": "notes", **a}))
    def check(tool, arguments):
        assert runtime.call(tool, arguments).text.encode()

    check()
    for arguments in ("{", "[]", "null", "[" * 100_000, {}, {"skill": ["notes"]}, None):
        assert runtime.call("Skill", arguments).status is Status.ERROR


def test_search_goes_by_each_skills_own_suite_and_not_the_working_folders(top, tmp_path, monkeypatch):
    write_skill(top / "tables", "Formats tables.")
    write(tmp_path / "evals/evals.json", [{"query": "Feed the walrus", "should_trigger": True}])
    monkeypatch.chdir(tmp_path)
    runtime = Runtime(top)
    assert runtime.search("walrus") == []
    write(top / "notes/evals/evals.json", [{"query": "Prepare the changelog", "should_trigger": True}])
    assert [skill.name for skill in runtime.search("changelog")] == ["notes"]
