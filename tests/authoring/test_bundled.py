"""The scripts of the templates and bundled skills, on the real Node, PHP and Python."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skillyard import authoring
from support.world import write

REGEX = Path(authoring.__file__).parent / "bundled/verified-regex"
RUNNERS = {"node": ["node", "run.mjs"], "php": ["php", "run.php"], "python": [sys.executable, "run.py"]}
POSTCODES = json.loads((REGEX / "assets/french-postcode.json").read_text(encoding="utf-8"))


@pytest.fixture
def cases(tmp_path):
    if missing := [program for program in ("node", "php") if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {missing}")
    return lambda **fields: write(tmp_path / "cases.json", POSTCODES | fields)


def script(program, name, *arguments, env=None):
    env = env or {"PATH": os.environ["PATH"]}  # extra certificates, for one, make Node slow to start
    done = subprocess.run(
        [program, REGEX / "scripts" / name, *arguments], capture_output=True, encoding="utf-8", env=env
    )
    return done.returncode, done.stdout


def on_each(file):
    return {runtime: script(*runner, file) for runtime, runner in RUNNERS.items()}


@pytest.mark.parametrize(
    ("ending", "flags", "accepting"),
    [("$", "", ["php", "python"]), ("$", "D", ["python"]), (r"(?![\s\S])", "", [])],
)
def test_who_accepts_a_postcode_with_a_trailing_newline(cases, ending, flags, accepting):
    file = cases(pattern=f"^[0-9]{{5}}{ending}", flags=flags, invalid=["75001\n"])
    for runtime, (status, table) in on_each(file).items():
        row = "accept | FAIL" if runtime in accepting else "reject | ok"
        assert f'| "75001\\n" | reject | {row} |' in table
        assert status == (runtime in accepting)


def test_the_tables_are_identical_and_the_pattern_is_only_data(cases):
    code = "/e;~#%@!`id`'\"),"
    odd = ["é😀\x7f\0\x1b[31m|\\/\u2028\t\b", "", "0", code.upper()]
    file = cases(pattern=code.replace(")", r"\)"), valid=[code, "75001"], invalid=odd)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))

    ((status, table),) = set(on_each(file).values())

    assert (status, table.isascii(), table.splitlines()[-1]) == (1, True, "5 of 6 cases pass.")


@pytest.mark.parametrize(
    "fields",
    [{"pattern": "(["}, {"pattern": None}, {"flags": "e"}, {"flags": None}, {"valid": []}, {"invalid": [1]}],
)
def test_unusable_input_is_no_pass(cases, fields):
    assert set(on_each(cases(**fields)).values()) == {(2, "")}


def test_php_giving_up_is_not_a_rejection(cases):
    assert script("php", "run.php", cases(pattern="^(a+)+$", valid=["a"], invalid=["a" * 60 + "!"]))[0] == 2


@pytest.mark.parametrize(
    ("pattern", "flags", "text", "matching"),
    [
        (r"\d", "", "٣", {"python"}),
        (r"\d", "u", "٣", {"php", "python"}),
        (r"\w", "u", "é", {"php", "python"}),
        (r"^\s", "", "\xa0", {"node", "python"}),
        (r"^\s", "u", "\xa0", {"node", "php", "python"}),
        (".", "", "\r", {"php", "python"}),
        ("^.$", "", "😀", {"python"}),
        (r"\Ab", "", "Ab", {"node"}),
        ("[a-z]", "iu", "\u212a", {"node", "php", "python"}),
    ],
)
def test_the_traps_are_as_the_reference_says(cases, pattern, flags, text, matching):
    results = on_each(cases(pattern=pattern, flags=flags, valid=[text], invalid=[""]))
    assert {runtime: status for runtime, (status, _) in results.items()} == {
        r: r not in matching for r in RUNNERS
    }


def test_verify_passes_only_what_ran_everywhere_on_enough_cases(cases, tmp_path):
    def verify(*arguments, env=None):
        status, said = script(sys.executable, "verify.py", *arguments, env=env)
        return status, said.splitlines()[-1:]

    bare = {"PATH": str(tmp_path)}
    assert verify(cases()) == (0, ["Verified on: node, php, python."])
    assert verify(cases(pattern=POSTCODES["pattern"].replace(r"(?![\s\S])", "$"))) == (
        1,
        ["NOT verified on: php, python."],
    )
    assert verify(cases(pattern="(")) == (2, ["NOT verified on: node, php, python."])
    assert verify(cases(), env=bare) == (2, ["NOT verified on: node, php."])
    assert verify(cases(), "--runtime=python", env=bare) == (0, ["NOT verified on: node, php."])
    assert verify(cases(valid=["75001"] * 6)) == (2, [])


@pytest.mark.parametrize(("exits", "status"), [([], 2), ([0, 0], 0), ([0, 3], 1), ([0, None], 2)])
def test_the_check_script_tells_done_from_not_yet_and_from_unknown(tmp_path, exits, status):
    commands = [
        ["no-such-program"] if code is None else [sys.executable, "-c", f"exit({code})"] for code in exits
    ]
    text = (REGEX.parents[1] / "templates/checked-procedure/scripts/check.py").read_text(encoding="utf-8")
    filled = write(tmp_path / "check.py", text.replace("= {}", f"= {dict(enumerate(commands))}"))
    assert subprocess.run([sys.executable, filled], capture_output=True).returncode == status
