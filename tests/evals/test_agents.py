"""Each real agent, and the built-in one, against the scripted model."""

import json
import re
import subprocess

import pytest

from skillyard.agents.registry import AGENTS
from support.evaluating import (
    FAIL,
    KEY,
    NOTES,
    RULE,
    access,
    case_folder,
    evaluate,
    follows_notes,
    notes_skill,
    triggers,
)
from support.scripted_model import Call, reading, scripted_model, steps
from support.world import link, program, write, write_skill

EVERY_AGENT = ["built-in", *(pytest.param(agent, marks=pytest.mark.real_agent) for agent in AGENTS)]
SLOW_TO_START = ("copilot", "gemini", "opencode")


def shell(command):
    return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")


def starting(agent, name):
    """The call that starts a skill, made only if the request offers the skill and the tool."""

    def script(request):
        call = {
            "codex": shell(f"cat .agents/skills/{name}/SKILL.md"),
            "copilot": Call("skill", {"skill": name}),
            "gemini": Call("activate_skill", {"name": name}),
            "opencode": Call("skill", {"name": name}),
        }.get(agent, Call("Skill", {"skill": name}))
        assert re.search(rf"<name>{name}</name>|- {name}:", request.text)
        assert call.name in request.tools
        return call

    return script


@pytest.mark.parametrize("agent", EVERY_AGENT)
def test_a_fire_is_told_from_a_miss_a_rival_and_a_crash(world, agent):
    if agent in AGENTS:
        program(agent)
    skill = notes_skill(world)
    rival = write_skill(world.project / ".agents/skills/rival", "Writes history.").parent
    for folder in (skill, rival):
        link(world.project / ".claude/skills" / folder.name, folder)
    expected = {
        "fires": (1, True, []),
        "misses": (0, False, []),
        "later": (1, True, ["rival"]),
        "other": (0, False, ["rival"]),
        "crashes": (None, False, []),
    }
    if agent in SLOW_TO_START:
        del expected["other"]  # the rival fires in `later` too
    names = list(expected)
    suite = [
        {"id": n, "query": f"Do {n}.", "should_trigger": n != "crashes", "files": ["a.txt"]} for n in names
    ]
    write(skill / "evals/eval_queries.json", suite)
    write(skill / "evals/a.txt", "Some text.")
    look = reading(agent, "a.txt") if agent in AGENTS else Call("Read", {"file_path": "a.txt"})
    listing = shell("ls .agents/skills/*/SKILL.md; grep -r -e name: -e description: .agents")
    scripts = {
        "fires": steps(starting(agent, "notes")),
        "misses": steps(listing) if agent == "codex" else steps(),
        "later": steps(look, starting(agent, "rival"), starting(agent, "notes")),
        "other": steps(starting(agent, "rival")),
        "crashes": lambda request: FAIL,
    }
    world.lift_limits()

    def script(request):
        return scripts[re.search(rf"Do ({'|'.join(names)})\.", request.text)[1]](request)

    before = sorted(world.project.rglob("*"))
    done = evaluate(world, script, "--runs=1", "--crowded", "--jobs=2", agent=agent)

    runs = {name: case["arms"]["with"][0] for name, case in done.cases.items()}
    assert {name: run["error"] for name, run in runs.items() if run["error"]}.keys() == {"crashes"}
    assert {name: (run["score"], run["fired"], run["otherSkills"]) for name, run in runs.items()} == expected
    assert "broken" in runs["crashes"]["error"]
    assert done.cases["crashes"]["status"] == "error"
    assert runs["later"]["transcript"][0]["status"] == "ok"
    assert runs["later"]["transcript"][-1] == {"type": "said", "text": "ok"}
    assert runs["later"]["tokens"] == 440
    (figures,) = done.outcome.json["skills"]
    assert figures["fireRate"] == {"fired": 2, "runs": len(names) - 1}
    assert figures["firedInstead"] == ({"rival": 1} if "other" in names else {})
    first = next(request for request in done.requests if request.tools)
    assert (figures["listed"], first.text.count(NOTES)) == (["full"], 1)
    assert KEY in str(first.headers)
    assert sorted(world.project.rglob("*")) == before


@pytest.mark.real_agent
def test_codex_says_that_its_model_gets_only_the_name(world):
    program("codex")
    triggers(notes_skill(world), this=True)
    done = evaluate(world, steps(shell("env")), "--runs=1", agent="codex")
    assert done.outcome.json["skills"][0]["listed"] == ["name-only"]
    assert NOTES not in done.requests[0].text
    assert "HOME=" in done.requests[-1].text
    assert KEY not in done.requests[-1].text


@pytest.mark.real_agent
def test_claude_code_runs_a_skills_inline_shell_only_with_consent(world):
    program("claude-code")
    body = "It says !`touch made && echo $((6 * 7))x`.\n"
    skill = write_skill(
        world.project / ".agents/skills/notes", NOTES, "allowed-tools: Bash\n", body=body
    ).parent
    case_folder(skill, "one", "Go.", a={"type": "regex", "pattern": "ok"})
    script = steps(starting("claude-code", "notes"))
    for options in ((), ("--trust-suite",)):
        done = evaluate(world, script, "--runs=1", "--ablation=none", *options, agent="claude-code")
        assert ("It says 42x" in done.requests[-1].text) == bool(options), done.cases["one"]["arms"]


@pytest.mark.real_agent
def test_claude_code_writes_only_in_its_project_and_only_if_granted(world):
    program("claude-code")
    outside = world.top / "outside.txt"
    skill, made = notes_skill(world), {"type": "file_exists", "path": "a.txt"}
    case_folder(
        skill, "inside", "Go inside.", {"allowed_tools": ["Write"], "append_system_prompt": "Psst."}, a=made
    )
    case_folder(skill, "outside", "Go outside.", {"allowed_tools": ["Write"]}, a=made)
    case_folder(skill, "ungranted", "Go on.", a=made)

    def write_file(request):
        path = outside if "Go outside" in request.text else "a.txt"
        return Call("Write", {"file_path": str(path), "content": "x"})

    done = evaluate(
        world, steps(write_file), "--runs=1", "--ablation=none", "--trust-suite", agent="claude-code"
    )
    assert [case["status"] for case in done.cases.values()] == ["passed", "error", "error"]
    assert "Write was denied" in done.cases["ungranted"]["arms"]["with"][0]["error"]
    assert "Psst." in done.requests[0].text
    assert not outside.exists()


def judges_for_claude_code(request):
    if "It opens with the agreed word." in request.text:
        return "PASS" if "BANNER: all" in request.text else "FAIL"
    return follows_notes(request)


@pytest.mark.real_agent
def test_scores_equal_those_of_claude_plugin_eval(world):
    plugin = world.project
    write(plugin / ".claude-plugin/plugin.json", {"name": "kit"})
    write_skill(plugin / "skills/notes", NOTES, body=f"{RULE}\n")
    used = {"type": "tool_used", "tool": "Skill", "input_match": '"skill":"kit:notes"'}
    case_folder(
        plugin,
        "outcome",
        "Write a changelog.",
        banner={"type": "regex", "pattern": r"^banner(?=:)", "flags": "i", "weight": 3},
        calm={"type": "regex", "pattern": "!", "match": "not_contains"},
        twice={"type": "regex", "pattern": r"\bis\b", "match": "count:2"},
        file={"type": "file_exists", "path": "*.md", "exists": False},
        order={"type": "tool_order", "before": "Skill", "after": "Read"},
        both={**used, "arm": "both"},
        used=used,
        judge={"type": "llm", "criteria": "It opens with the agreed word.", "weight": 2},
    )
    case_folder(plugin, "fires", "Write a changelog.", used=used)
    quiet = {"name": "quiet", "type": "tool_used", "tool": "Skill", "min": 0, "max": 0}
    quiet_case = {
        "schema_version": "1.1",
        "name": "quiet",
        "execution": {"prompt": "Hi."},
        "graders": [quiet],
    }
    write(plugin / "evals/quiet/case.yaml", quiet_case)

    claude = program("claude-code")
    with scripted_model(judges_for_claude_code) as model:
        options = ["--no-publish", "--trust-plugin", "--runs=1", f"--output-dir={world.top / 'theirs'}"]
        env = access("claude-code", model.url)[0] | {"HOME": str(world.home)}
        command = [claude, "plugin", "eval", ".", *options]
        subprocess.run(
            command, cwd=plugin, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
        )
    theirs = json.loads((world.top / "theirs/aggregate-result.json").read_bytes())
    ours = evaluate(world, follows_notes, "--runs=1", agent="claude-code")

    def graded(case, arm):
        return {
            grade["name"]: grade["passed"] for grade in case["arms"][arm][0]["graders"] if grade["scored"]
        }

    assert {case["name"] for case in theirs["cases"]} == ours.cases.keys()
    for case in theirs["cases"]:
        own = ours.cases[case["name"]]
        assert own["aggregates"]["score"] == pytest.approx(case["aggregates"]["score"])
        for arm in own["arms"]:
            assert graded(own, arm) == graded(case, arm)
            assert own["arms"][arm][0]["score"] == pytest.approx(case["arms"][arm][0]["score"])
    assert ours.cases["outcome"]["aggregates"] == pytest.approx(
        {"score": 0.8, "scoreWithout": 0.2, "delta": 0.6}
    )
    assert ours.outcome.json["aggregates"]["overallScore"] == pytest.approx(
        theirs["aggregates"]["overallScore"]
    )


@pytest.mark.real_agent
def test_a_command_that_codex_refuses_to_run_is_an_error(world):
    program("codex")
    triggers(notes_skill(world), this=False)
    asked = {"cmd": "touch a", "sandbox_permissions": "require_escalated", "justification": "To test."}
    call = Call("exec", f"text(await tools.exec_command({json.dumps(asked)}))")
    done = evaluate(world, steps(call), "--runs=1", agent="codex")
    assert "denied" in done.cases["this"]["arms"]["with"][0]["error"]
