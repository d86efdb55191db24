import threading

import pytest

from skillyard import Ending, Request, Runtime, Status, Tokens, run_agent
from support.hosting import MANUAL_ONLY, Asker, answering, completion, model_at
from support.scripted_model import Call, scripted_model, steps
from support.world import link, write, write_skill


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "project"
    write_skill(project / "skills/notes", extra="allowed-tools: Write Bash(echo:*) Bash(cat:*)\n")
    write(project / "skills/notes/style.md", "Use verbs.")
    return project


def turn_of(project, *calls, prompt="hello", provider="openai", limits=None, **options):
    with scripted_model(steps(*calls)) as server:
        runtime = Runtime(project / "skills", cwd=project, **options)
        model = model_at(server, provider, api_key="own-secret-key")
        return run_agent(model, runtime, prompt, **limits or {})


def statuses(turn):
    return [use.result.status for use in turn.calls]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_whole_turn(project, provider):
    seen = []
    turn = turn_of(
        project,
        lambda request: Call("Skill", {"skill": "notes"}) if "Checks a release." in request.text else "No.",
        Call("ReadSkillFile", {"skill": "notes", "path": "style.md"}),
        lambda request: Call("Write", {"file_path": "out/notes.md", "content": request.results[-1]}),
        Call("Bash", {"command": "cat out/notes.md"}),
        Call("Bash", {"command": "cat out/notes.md > copy"}),
        Call("Missing"),
        lambda request: f"It says: {request.results[3]}",
        provider=provider,
        limits={"watch": seen.append},
    )
    assert (turn.ending, turn.text, turn.tokens) == (Ending.DONE, "It says: Use verbs.", Tokens(700, 70))
    assert (turn.skills, turn.files) == (["notes"], [("notes", "style.md")])
    assert statuses(turn) == [*[Status.OK] * 4, Status.DENIED, Status.ERROR]
    assert (turn.denied, seen) == ([turn.calls[4]], turn.events)
    assert not (project / "copy").exists()


def test_reading_a_skill_with_the_plain_tool_counts_as_a_load(project):
    reads = (Call("Read", {"file_path": f"skills/notes/{name}"}) for name in ("SKILL.md", "style.md"))
    turn = turn_of(project, *reads)
    assert (turn.skills, turn.files) == (["notes"], [("notes", "style.md")])


def test_files_outside_the_working_folder_are_out_of_reach(project, tmp_path):
    secret = write(tmp_path / "secret", "classified")
    link(project / "door", secret)
    link(project / "dangling", tmp_path / "new")
    paths = [str(secret), "../secret", "door", "dangling"]
    calls = [Call(tool, {"file_path": path, "content": ""}) for path in paths for tool in ("Read", "Write")]
    assert statuses(turn_of(project, *calls, approve=Asker(True))) == [Status.ERROR] * 8
    assert (secret.read_bytes(), (tmp_path / "new").exists()) == (b"classified", False)


@pytest.mark.parametrize(("extra", "disabled"), [(MANUAL_ONLY, []), ("", ["vault"])])
def test_the_plain_tools_do_not_reach_a_closed_skill_or_its_copy(project, extra, disabled):
    calls = [Call("Read", {"file_path": "skills"})]
    for folder in ("skills/vault", "copies/vault"):
        write_skill(project / folder, extra=extra, body="classified")
        calls += [
            Call(tool, {"file_path": f"{folder}/SKILL.md", "content": ""}) for tool in ("Read", "Write")
        ]
        calls += [Call("Bash", {"command": f"cat {path}/SKILL.md"}) for path in (f"'{folder}'", "*/v*")]
    turn = turn_of(project, *calls, prompt="/notes", disabled=disabled, approve=Asker(True))
    assert (turn.calls[0].result.text, statuses(turn)[1:]) == ("notes/", [Status.ERROR] * 8)


def test_no_grant_covers_dotfiles_or_writing_skills(project):
    write(project / ".env", "classified")
    paths, asker = ["skills/new/SKILL.md", "skills/notes/style.md", ".git/config"], Asker(False)
    writes = [Call("Write", {"file_path": path, "content": "x"}) for path in paths]
    turn = turn_of(project, *writes, Call("Read", {"file_path": ".env"}), prompt="/notes", approve=asker)
    assert statuses(turn) == [Status.DENIED] * 4
    assert asker == [*(Request("Write", path, "x") for path in paths), Request("Read", ".env")]


def test_a_granted_command_that_names_a_path_outside_needs_approval(project, tmp_path):
    link(project / "door", write(tmp_path / "secret", "classified"))
    outside = ["cat ../secret", "cat d*", f"echo --out={tmp_path}/new/file", "cat ~/notes"]
    inside = ["cat skills/notes/style.md /dev/null", "echo '/^a b/' https://example.invalid/a"]
    turn = turn_of(project, *(Call("Bash", {"command": c}) for c in outside + inside), prompt="/notes")
    assert statuses(turn) == [Status.DENIED] * 4 + [Status.OK] * 2


def test_commands_do_not_get_the_models_key(project, monkeypatch):
    monkeypatch.setenv("GATEWAY_PASS", "own-secret-key")
    turn = turn_of(project, Call("Bash", {"command": 'echo "<$GATEWAY_PASS>"'}), approve=Asker(True))
    assert turn.calls[0].result.text == "<>\n"


def test_the_limit_on_steps(project):
    turn = turn_of(project, *[Call("Read", {"file_path": "."})] * 5, limits={"max_steps": 2})
    assert (turn.ending, len(turn.calls)) == (Ending.MAX_STEPS, 2)


def test_the_time_limit_stops_a_command(project):
    turn_of(project)  # the SDK imports much at its first request
    turn = turn_of(
        project, Call("Bash", {"command": "sleep 100"}), approve=Asker(True), limits={"timeout": 2}
    )
    assert (turn.ending, statuses(turn)) == (Ending.TIMEOUT, [Status.ERROR])


def test_the_time_limit_stops_the_wait_for_a_reply(project):
    release = threading.Event()
    with scripted_model(lambda request: str(release.wait(60))) as server:
        turn = run_agent(model_at(server), Runtime(project), "hello", timeout=0.2)
        release.set()
    assert turn.ending is Ending.TIMEOUT


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ((429, "", {}), Ending.RATE_LIMIT),
        ((500, "", {}), Ending.PROVIDER_ERROR),
        (completion({"content": "Half a"}, "length"), Ending.CUT_OFF),
    ],
)
def test_a_failure_ends_the_turn_and_keeps_its_events(project, answer, ending):
    calls = [{"function": {"name": "Skill", "arguments": text}} for text in ('{"skill', {"skill": "notes"})]
    with answering(completion({"tool_calls": calls}), answer) as server:
        runtime = Runtime(project)
        turn = run_agent(model_at(server, retries=0), runtime, "hello")
    assert (turn.ending, statuses(turn), turn.skills) == (ending, [Status.ERROR, Status.OK], ["notes"])
    assert not runtime.allows("Bash", "echo")
    *_, asked, first, second = server.requests[1]["messages"]
    assert [call["id"] for call in asked["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert asked["tool_calls"][0]["function"]["arguments"] == "{}"
