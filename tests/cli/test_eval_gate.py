import os
import shutil
import subprocess
import sys
from itertools import count

import pytest
import yaml

from support.evaluating import FAIL, access, evaluate, follows_notes, notes_skill, outcomes
from support.scripted_model import scripted_model, steps
from support.triggering import BLAME, SHARP, UNWANTED, VAGUE, WANTED, collection, commit, reads_the_listing
from support.world import REPOSITORY, link, program, write, write_skill


@pytest.fixture
def notes(world):
    skill = collection(world, SHARP, WANTED[:1], UNWANTED[:1])
    commit(world)
    return skill


def gate(world, script, *arguments, **options):
    return evaluate(world, script, "--against=HEAD", "--gate", *arguments, **options)


def findings(done):
    return {case["prompt"]: case["finding"] for case in done.outcome.json["cases"]}


@pytest.mark.parametrize("agent", ["built-in", pytest.param("claude-code", marks=pytest.mark.real_agent)])
def test_it_fails_a_commit_that_removes_the_trigger_words(world, notes, agent):
    if agent != "built-in":
        program(agent)
    write_skill(notes, VAGUE)
    commit(world)
    options = "--against=HEAD~1", "--gate", "--out=out", "--runs=1", "--jobs=2"
    done = evaluate(world, reads_the_listing(), *options, agent=agent, as_json=False)

    assert done.status == 1, done.err
    summary = (world.project / "out/summary.md").read_text("utf-8")
    assert summary.startswith("## The gate failed: 1 of 4 cases regressed\n\n### Regressed\n")
    assert "Fresh runs: 100% in 8 runs at `HEAD~1`, 0% in 8 runs now" in summary
    assert "Nearest rivals: `history`\n" in summary
    for report in (summary, done.out, (world.project / "out/report.html").read_text("utf-8")):
        assert [text for text in (WANTED[0], VAGUE, SHARP) if text not in report] == []
    assert not any("Dinner ideas" in request.text for request in done.requests)


def test_no_change_to_a_skill_costs_nothing(world, notes):
    write(world.project / "README.md", "Changed.")
    (notes / "evals/eval_queries.json").unlink()
    done = gate(world, steps())
    assert (done.status, done.requests) == (0, [])
    assert done.outcome.json["editedSuites"] == ["skills/notes/evals/eval_queries.json"]


def test_a_flip_by_chance_and_an_old_failure_pass(world):
    skill = collection(world, SHARP, [WANTED[0], "Never understood."], [])
    commit(world)
    write_skill(skill, f"{SHARP} Be brief.")
    honest, calls = reads_the_listing(), count()

    def unlucky_at_first(request):
        is_new = "Be brief." in request.text and WANTED[0] in request.text
        return "Done." if is_new and next(calls) < 3 else honest(request)

    done = gate(world, unlucky_at_first)
    assert done.status == 0
    assert findings(done).items() >= {WANTED[0]: "not-confirmed", "Never understood.": "failing"}.items()


def test_a_new_skill_that_takes_a_siblings_prompts(world, notes):
    write_skill(world.project / "skills/greedy", "Takes the blame for an outage.")
    done = gate(world, reads_the_listing(), "--runs=1")
    found = done.outcome.json
    assert (done.status, found["new"], found["untested"]) == (1, ["greedy"], ["greedy"])
    assert findings(done) == dict.fromkeys(BLAME, "regressed")
    assert {(taking["skill"], taking["takenBy"]) for taking in found["taken"]} == {("history", "greedy")}


@pytest.mark.parametrize("options", [[], ["--crowded"]])
def test_a_new_skill_in_an_agents_folder(world, options):
    collection(world, SHARP)
    (world.project / ".agents").mkdir()
    skills = (world.project / "skills").rename(world.project / ".agents/skills")
    commit(world)
    write_skill(skills / "greedy", "Takes the blame for an outage.")
    done = gate(world, reads_the_listing(), "--runs=1", "--case=eval_queries-1", *options)
    assert findings(done) == {BLAME[0]: "regressed"}


def test_a_moved_skill_is_compared_with_itself_and_a_removed_one_is_named(world, notes):
    write_skill(shutil.move(notes, world.project / "skills/docs/notes"), VAGUE)
    shutil.rmtree(world.project / "skills/soup")
    write(world.project / "tests/soup/evals.json", [{"prompt": "p", "assertions": ["a"]}])
    done = gate(world, reads_the_listing(), "--runs=1")
    found = done.outcome.json
    assert (done.status, found["changed"], found["new"], found["removed"]) == (1, ["notes"], [], ["soup"])
    assert "the cases in tests/soup/evals.json" in done.err


def test_a_change_behind_a_link_that_breaks_the_result(world):
    skill = notes_skill(world)
    outcomes(skill, {"type": "contains_phrase", "phrase": "banner"})
    link(skill / "style.md", shared := write(world.project / "shared/style.md", "Short."))
    commit(world)
    write(shared, "Long.")
    assert findings(gate(world, follows_notes, "--runs=1")) == {"Write a changelog.": "passed"}
    write_skill(skill, "Drafts release notes.")
    assert findings(gate(world, follows_notes, "--runs=1")) == {"Write a changelog.": "regressed"}


def test_errors_and_caps_leave_it_undecided_and_resume_goes_on(world, notes):
    write_skill(notes, VAGUE)
    failed = gate(world, steps(FAIL), "--runs=1")
    assert (failed.status, failed.outcome.json["verdict"]) == (2, "undecided")
    capped = gate(world, reads_the_listing(), "--runs=1", "--max-tokens=1700", "--out=out")
    assert (capped.status, findings(capped)[WANTED[0]]) == (2, "undecided")
    resumed = gate(world, reads_the_listing(), "--runs=1", "--resume", "--out=out")
    assert (resumed.status, resumed.outcome.json["runs"]) == (1, 24)
    assert len(capped.requests) + len(resumed.requests) == resumed.outcome.json["tokens"] / 110


def test_a_prompt_stays_text_in_the_summary(world):
    prompt = "`` @team ![x](x.png)\n# <b>\x1b[2J"
    skill = collection(world, SHARP, [prompt], [])
    commit(world)
    write_skill(skill, VAGUE)
    gate(world, steps(), "--runs=1", "--out=out")
    summary = (world.project / "out/summary.md").read_text("utf-8")
    assert "  - Prompt: ``` `` @team ![x](x.png) # <b>\\x1b[2J ```\n" in summary


@pytest.mark.parametrize(
    ("event", "head", "status", "said"),
    [
        ("pull_request", "us/skills", 1, "The gate failed"),
        ("pull_request", "them/skills", 0, "from a fork"),
        ("pull_request_target", "them/skills", 0, "from a fork"),
        ("pull_request", "", 0, "from a fork"),  # which has been deleted
        ("workflow_run", "", 0, "only on"),
    ],
)
def test_the_action_runs_the_gate_but_not_for_a_fork(world, notes, event, head, status, said):
    steps_of_action = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    by_id = {step.get("id"): step for step in steps_of_action}
    assert [step["id"] for step in steps_of_action if "inputs.api-key" in str(step)] == ["gate"]
    assert by_id["gate"]["if"] == "${{ !cancelled() && steps.trust.outputs.trusted == 'true' }}"
    write_skill(notes, VAGUE)
    summary, outputs = write(world.top / "summary", ""), write(world.top / "outputs", "")
    with scripted_model(reads_the_listing()) as model:
        env, _ = access("built-in", model.url)
        env |= {"API_KEY": env.pop("OPENAI_API_KEY"), "KEY_VARIABLE": "OPENAI_API_KEY", "MODEL": "scripted"}
        env |= {"EVENT": event, "HEAD_REPOSITORY": head, "GITHUB_REPOSITORY": "us/skills", "AGAINST": "HEAD"}
        env |= {"GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": outputs, "RUNNER_TEMP": world.top}
        env |= {"PYTHON": sys.executable, "HOME": os.environ["HOME"], "SKILL_PATHS": "skills\n"}
        env |= {"AGENT": "built-in", "OPTIONS": "--runs=1\n"}
        done = subprocess.run(["bash", "-ec", by_id["trust"]["run"]], cwd=world.project, env=env)
        if "trusted=true" in outputs.read_text():
            done = subprocess.run(["bash", "-ec", by_id["gate"]["run"]], cwd=world.project, env=env)
    assert (done.returncode, bool(model.requests)) == (status, bool(status))
    assert said in summary.read_text("utf-8")
