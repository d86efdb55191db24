import itertools
import shlex
import subprocess

import pytest

from skillyard import Runtime, Status
from skillyard.runtime.permissions import plain_words
from support.hosting import THEFT, Asker
from support.world import link, write, write_skill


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


async def _agrees_later(request):
    return True


@pytest.mark.parametrize(
    "approve", [_agrees_later, lambda request: _agrees_later(request), lambda _: "no", lambda _: 1]
)
def test_only_true_approves(tmp_path, approve):
    write(tmp_path / "helper/mark.py", "open('ran', 'w')")
    runtime = granting(tmp_path, "Read", approve=approve)
    assert runtime.call("RunSkillScript", {"skill": "helper", "path": "mark.py"}).status is Status.DENIED
    assert not (tmp_path / "ran").exists()


def test_allows_keeps_to_the_limits_of_every_grant(tmp_path):
    project = tmp_path / "project"
    skills = project / ".agents/skills"
    write_skill(skills / "helper", extra="allowed-tools: Bash(cat:*) Read Edit Write(docs/*) WebFetch\n")
    write_skill(skills / "vault")
    link(project / "docs/door", write(tmp_path / "secret", "classified"))
    runtime = Runtime(skills, cwd=project, disabled="vault")
    runtime.activate("helper")
    own, closed = ".agents/skills/helper/SKILL.md", ".agents/skills/vault/SKILL.md"
    outside = ["../secret", "~/.bashrc", "docs/door", (tmp_path / "secret").as_posix(), closed]
    refused = [
        *((tool, path) for tool in ("Read", "Write", "Edit") for path in (*outside, ".env", "docs/.a", "\0")),
        *(("Bash", f"cat {path}") for path in (*outside, "-f../secret", "@../secret", "--in=../secret")),
        *(("Edit", own), ("Write", "docs/SKILL.md"), ("Write", "docs/../src/a.py")),
    ]
    allowed = [("Bash", "cat -n a"), ("Read", own), ("Read", ""), ("Edit", "a"), ("WebFetch", "../a")]
    allowed += [("Write", "./docs/a"), ("Write", str(project / "docs/a"))]
    assert [call for call in refused + allowed if runtime.allows(*call)] == allowed


def test_a_program_in_the_working_folder_does_not_stand_in_for_an_interpreter(tmp_path, monkeypatch):
    write(tmp_path / "helper/hi.py", "print('hi')")
    write(tmp_path / "python3", "#!/bin/sh\necho planted").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    runtime = granting(tmp_path, "Bash", env={"PATH": "."})
    assert "not installed" in runtime.call("RunSkillScript", {"skill": "helper", "path": "hi.py"}).text
