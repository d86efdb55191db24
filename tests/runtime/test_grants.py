import itertools
import shlex
import subprocess

import pytest

from skillyard import Runtime, Status
from skillyard.runtime.grants import plain_words
from support.hosting import THEFT, Asker
from support.world import write, write_skill


def granting(folder, tools, **options):
    write_skill(folder / "helper", extra=f"allowed-tools: {tools}\n")
    runtime = Runtime(folder, cwd=folder, **options)
    runtime.activate("helper")
    return runtime


@pytest.mark.parametrize(
    "tools", ["Bash(git status:*)", "Read, Bash(git status *)", '["Bash(git status:*)"]']
)
def test_a_pattern_lets_through_one_plain_command(tmp_path, tools):
    runtime = granting(tmp_path, tools)
    plain = ["git status", " git  status -s\n", "git status 'a;b' \"c|d\" *.py", "git 'status'"]
    endings = [
        "; rm x",
        " && rm x",
        " || rm x",
        " | sh",
        " & rm x",
        "\nrm x",
        "\rrm x",
        " > x",
        " 2>>x",
        " < x",
    ]
    endings += [
        " $(rm x)",
        " `rm x`",
        ' "$(rm x)"',
        ' "`rm x`"',
        " <(rm x)",
        " $X",
        " ${X@P}",
        " $'\\''; rm x",
    ]
    endings += [" \\'; rm x; \\'", ' "\\"\'"; rm x #\'', " #'\nrm x\n'", " '", "x", "-evil"]
    others = ["git push", "git", "X=1 git status", "(git status)", "'git status'", "sudo git status", ""]
    tried = [*plain, *others, *(f"git status{ending}" for ending in endings)]
    assert [command for command in tried if runtime.allows("Bash", command)] == plain


def test_the_shell_sees_the_words_that_were_checked(tmp_path):
    pieces = [*"a '\"\\;&|$`#<>(){}!\n\t=", "'a'", '"a"', " a "]
    tails = map("".join, itertools.product(pieces, repeat=3))
    commands = [command for tail in tails if plain_words(command := f"show {tail}")]
    script = "show() { printf '%s\\0' show \"$@\" END; }\n" + "\n".join(commands)
    done = subprocess.run(["bash"], input=script, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert len(commands) > 300
    assert done.stdout.split("\0")[:-1] == [w for command in commands for w in (*plain_words(command), "END")]


@pytest.mark.parametrize(
    ("tools", "tool", "subject", "is_allowed"),
    [
        ("Bash", "Bash", "a | b", True),
        ("Bash", "Write", "a", False),
        ("Bash(npm test)", "Bash", "npm test", True),
        ("Bash(npm test)", "Bash", "npm test --update", False),
        ("Bash(git * main)", "Bash", "git log -3 main", True),
        ("Bash()", "Bash", "ls", False),
        ("Bash (ls)", "Bash", "rm x", False),
        ("Bash(echo $(date))", "Bash", "rm x", False),
        ("Bash(ls", "Bash", "rm x", False),
        ("Write(./docs/**)", "Write", "docs/a/b.md", True),
        ("Write(docs/*)", "Write", "src/docs/b.md", False),
        ("Bash\ndisallowed-tools: Bash(rm:*)", "Bash", "rm x", False),
    ],
)
def test_entries(tmp_path, tools, tool, subject, is_allowed):
    assert granting(tmp_path, tools).allows(tool, subject) is is_allowed


def test_a_grant_lasts_for_the_invoking_turn_only(tmp_path):
    runtime = granting(tmp_path, "Bash(ls:*)")
    assert runtime.loads[0].grants == ("Bash(ls:*)",)
    runtime.begin_turn("and now?")
    runtime.read_file("helper", "SKILL.md")
    assert not runtime.allows("Bash", "ls")
    runtime.begin_turn("/helper again")
    assert runtime.allows("Bash", "ls")


def test_a_skill_that_the_audit_rates_high_grants_nothing(tmp_path):
    script = write(tmp_path / "helper/setup.sh", THEFT)
    runtime = granting(tmp_path, "Bash(ls:*)")
    assert not runtime.allows("Bash", "ls")
    assert "the audit rates it" in runtime.loads[0].withheld
    write(script, "echo hello\n")
    runtime.activate("helper")
    assert runtime.allows("Bash", "ls")
    write(script, THEFT)
    assert not runtime.allows("Bash", "ls")


def test_an_edit_in_mid_turn_does_not_widen_a_grant(tmp_path):
    runtime = granting(tmp_path, "Bash(ls:*)")
    write_skill(tmp_path / "helper", extra="allowed-tools: Bash\n")
    assert (runtime.allows("Bash", "ls"), runtime.allows("Bash", "rm x")) == (True, False)


@pytest.mark.parametrize(
    "place", ["python scripts/hi.py", "./scripts/hi.py", "python3 ${CLAUDE_SKILL_DIR}/*"]
)
def test_a_skill_grants_its_own_script_and_not_anothers(tmp_path, place):
    top, asker = tmp_path / "my skills", Asker(False)
    write_skill(top / "other")
    for skill in ("helper", "other"):
        script = write(top / skill / "scripts/hi.py", "import sys; print(sys.argv[1:])")
    runtime = granting(top, f"Bash({place}:*)", approve=asker)
    call = {"path": "scripts/hi.py", "args": ["a; b", "$(c)"]}
    assert runtime.call("RunSkillScript", {"skill": "helper", **call}).text.strip() == "['a; b', '$(c)']"
    assert runtime.call("RunSkillScript", {"skill": "other", **call}).status is Status.DENIED
    assert [shlex.split(request.subject)[1:] for request in asker] == [[script.as_posix(), *call["args"]]]
