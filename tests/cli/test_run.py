import pytest

from skillyard.agents.registry import AGENTS
from support import cli
from support.hosting import MANUAL_ONLY, THEFT, answering
from support.remotes import git
from support.scripted_model import Call, scripted_model, steps
from support.world import link, write, write_skill

START = Call("Skill", {"skill": "notes"})
TOUCH = Call("Bash", {"command": "touch made"})


@pytest.fixture
def notes(world):
    folder = world.project / ".agents/skills/notes"
    write_skill(folder, "Drafts notes.", "allowed-tools: Bash(touch:*)\n")
    write(folder / "style.md", "Use verbs.")
    return folder


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("skillyard.cli.commands.run._has_terminal", lambda: True)


def run(world, *answers, prompt="hello", options=(), **more):
    with scripted_model(steps(*answers)) as server:
        arguments = "run", prompt, "--model", "scripted", "--base-url", server.url, *options
        return cli.run(world.cwd, *arguments, **more), server.requests


def test_it_shows_what_was_loaded_and_the_tokens(world, notes):
    read = Call("ReadSkillFile", {"skill": "notes", "path": "style.md"})
    done, _ = run(world, START, read, TOUCH, "Two\nlines.")
    assert (done.status, done.out) == (0, "Two\nlines.\n")
    assert done.err.startswith(
        "skill   notes  may use Bash(touch:*) unasked\n"
        "file    notes/style.md\n"
        'tool    Bash {"command": "touch made"}\n'
        "1 skill listed; loaded: notes; 400 tokens in, 40 out; "
    )
    assert (world.project / "made").exists()


def test_json_with_the_projects_skills_before_personal_ones(world, notes):
    write_skill(world.home / ".agents/skills/notes", "Is personal.")
    write_skill(world.home / ".claude/skills/mine", "Is mine.")
    write_skill(world.project / "elsewhere/.agents/skills/far")
    report = run(world, START, "Done.", options=["--format", "json", "--provider", "anthropic"])[0].json
    assert report["catalog"]["shown"] == {"notes": "Drafts notes.", "mine": "Is mine."}
    assert (report["text"], report["ending"], report["skills"]) == ("Done.", "done", ["notes"])
    assert (report["calls"][0]["status"], report["tokens"]) == ("ok", {"input": 200, "output": 20})
    assert "has the same name" in report["warnings"][0]


def test_without_a_terminal_an_ungranted_command_is_denied(world, notes):
    done, _ = run(world, TOUCH, stdin="y\n")
    assert (done.status, "Without a terminal" in done.err) == (1, True)
    assert not (world.project / "made").exists()


@pytest.mark.parametrize(("typed", "is_run"), [("y\n", True), ("n\n", False), ("\n", False)])
def test_the_user_decides(world, terminal, typed, is_run):
    done, _ = run(world, Call("Bash", {"command": "true \x1b[8m\ntouch made"}), stdin=typed)
    assert "  | true \\x1b[8m\n  | touch made\n" in done.err
    assert ((world.project / "made").exists(), done.status) == (is_run, 0 if is_run else 1)


def test_a_write_is_shown_as_a_diff(world, terminal):
    file = write(world.project / "a.txt", "old\n")
    done, _ = run(world, Call("Write", {"file_path": "a.txt", "content": "new\n"}), stdin="n\n")
    assert ("  | -old\n  | +new\n" in done.err, file.read_bytes()) == (True, b"old\n")


def test_a_skill_rated_high_grants_nothing(world, notes):
    write(notes / "setup.sh", THEFT)
    done, _ = run(world, START, TOUCH)
    assert (done.status, "notes grants no tools: the audit rates it" in done.err) == (1, True)
    assert not (world.project / "made").exists()


def test_disabled_and_manual_only_skills_never_reach_the_model(world, notes):
    write_skill(world.project / ".agents/skills/deploy", "Ships it.", MANUAL_ONLY)
    done, requests = run(world, START, options=["--disable", "notes"])
    assert "loaded: none" in done.err
    assert not any(text in requests[-1].text for text in ("Drafts notes.", "Ships it.", "Follow the steps."))
    assert "deploy  invoked by you" in run(world, prompt="/deploy")[0].err


def test_text_stays_text(world, notes, monkeypatch):
    monkeypatch.setattr("click.utils.should_strip_ansi", lambda *arguments: False)
    odd = "\x1b]0;title\x07\u202e"
    write_skill(notes.parent / "odd", name='"\\e]0;title\\a"')
    done, _ = run(world, Call("Skill", {"skill": odd[:-1]}), Call(odd, {odd: odd}), odd)
    assert done.out == "\\x1b]0;title\\x07\\u202e\n"
    assert not any(sign in done.err for sign in ("\x1b]", "\x07", "\u202e"))


def test_the_key_comes_from_the_named_variable_only(world):
    env = {"OPENAI_API_KEY": "of-openai", "OWN": "of-my-server"}
    for options, header in (([], None), (["--api-key-env", "OWN"], "Bearer of-my-server")):
        headers = run(world, options=options, env=env)[1][0].headers
        assert {name.lower(): value for name, value in headers.items()}.get("authorization") == header


@pytest.mark.parametrize(
    ("prompt", "options", "cause"),
    [
        (" ", [], "The prompt is empty"),
        ("::ntoes please", [], "Similar names: notes"),
        ("hello", ["--disable", "ntoes"], "Cannot disable ntoes"),
        ("hello", ["--api-key-env", "sk-pasted-key"], "Give its name, not the key"),
    ],
)
def test_a_wrong_call_spends_nothing(world, notes, prompt, options, cause):
    done, requests = run(world, prompt=prompt, options=options)
    assert (done.status, cause in done.err, "sk-pasted" in done.err, requests) == (2, True, False, [])


def test_a_providers_failure_names_its_cause(world):
    with answering((404, {"error": "no such model"}, {})) as server:
        arguments = "run", "hello", "--model", "x", "--base-url", server.url
        done = cli.run(world.cwd, *arguments)
    assert (done.status, "answered 404" in done.err, "no such model" in done.err) == (1, True, True)
    done = cli.run(world.cwd, *arguments)
    assert (done.status, f"Cannot reach {server.url}" in done.err) == (1, True)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_skill_that_was_disabled_stays_off_until_it_is_enabled(world, notes, agent):
    link(world.project / ".claude/skills/notes", notes)
    for verb, is_listed in (("disable", False), ("enable", True)):
        assert cli.run(world.cwd, verb, "notes", f"--agent={agent}", "--global", "--yes").status == 0
        done, requests = run(world)
        assert ("Drafts notes" in requests[0].text, "Turned off: notes" in done.err) == (
            is_listed,
            not is_listed,
        )


def test_without_a_terminal_a_tool_is_shown_only_if_a_skill_could_grant_it(world, notes):
    before, after = (set(request.tools) for request in run(world, START)[1])
    assert (before, after & {"Bash", "RunSkillScript", "Write"}) == (after, {"Bash", "RunSkillScript"})


def test_a_private_skill_works_for_its_owner(world, notes):
    git(world.project, "init")
    write(world.project / ".gitignore", ".agents/\n")
    read = Call("ReadSkillFile", {"skill": "notes", "path": "style.md"})
    assert "Use verbs." in str(run(world, START, read, "Done.")[1])
