import json

import pytest

from skillyard import Library
from support.cli import run
from support.hooking import added, added_to, connect, tool_payload
from support.workspaces import write_memory, write_rule
from support.world import write, write_skill

ZOD = "We keep zod at 3.22, since later releases break our schemas."
HOW = "skillyard search --kind memory"


@pytest.fixture
def many(world):
    for number in range(63):
        write_memory(world.project, f"a{number}", f"Warehouse {number} ships its parcels on weekdays. " * 4)
    write_memory(world.project, "validation", ZOD)
    connect(world, "claude-code")


def found(world, *arguments):
    matches = run(world.project, "search", *arguments, "--format=json").json["matches"]
    return [(match["kind"], match["name"]) for match in matches]


def test_of_many_memories_the_matching_one_comes_with_a_way_to_the_rest(world, many):
    text = added_to(world, "is zod pinned?")
    assert ZOD in text
    assert HOW in text
    assert "Warehouse" not in text
    assert added_to(world, "is zod pinned?") == ""


def test_an_unrelated_prompt_gets_none_and_a_later_one_still_gets_its_own(world, many):
    assert "Memory " not in added_to(world, "thanks, please continue")
    assert ZOD in added_to(world, "could you upgrade zod in the billing service and see what happens?")


def test_a_word_in_every_memory_does_not_fill_the_limit(world, many):
    assert 1_000 < len(added_to(world, "when does the warehouse ship parcels?")) < 3_000


def test_a_folder_with_few_memories_gives_them_all_beside_a_crowded_root(world, many):
    write_memory(world.project / "api", "cents", "Amounts are in cents.")
    file = write(world.project / "api/pay.py", "")
    text = added("claude-code", tool_payload(world, "Read", file_path=str(file)))
    assert "Amounts are in cents." in text
    assert "Warehouse" not in text


def test_a_few_memories_all_come_with_the_best_first(world):
    write_memory(world.project, "amounts", "Amounts are in cents.")
    write_memory(world.project, "validation", ZOD)
    connect(world, "claude-code")
    text = added_to(world, "is zod pinned?")
    assert text.index(ZOD) < text.index("cents")
    assert HOW not in text


def test_search_finds_rules_and_memories_and_follows_their_edits(world, many):
    assert found(world, "zod") == [("memory", "validation")]
    rule = write_rule(world.project / "web", "zod", "Parse input with zod.")
    assert found(world, "zod") == [("rule", "zod"), ("memory", "validation")]
    assert found(world, "zod", "--kind", "memory") == [("memory", "validation")]
    write(rule, "Parse input with valibot.")
    assert found(world, "valibot") == [("rule", "zod")]


def test_should_fire_prompts_count_as_the_skills_text(world):
    skill = write_skill(world.project / ".agents/skills/notes", "Writes release notes.")
    assert found(world, "zeppelin") == []
    cases = [{"query": "a zeppelin", "should_trigger": True}, {"query": "a yak", "should_trigger": False}]
    suite = write(skill.parent / "evals/eval_queries.json", json.dumps(cases))
    write(skill.parent / "evals/broken.json", "{")
    assert found(world, "zeppelin") == [("skill", "notes")]
    assert found(world, "yak") == []
    assert [match.name for match in Library.from_folders([skill.parent]).search("zeppelin")] == ["notes"]
    write_skill(skill.parent, "Writes the notes.")
    assert found(world, "zeppelin") == [("skill", "notes")]
    write(suite, json.dumps({"evals": [{"prompt": "a walrus", "assertions": ["ok"]}]}))
    assert (found(world, "zeppelin"), found(world, "walrus")) == ([], [("skill", "notes")])
