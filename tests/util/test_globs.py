import random
import re
import subprocess
from functools import cache
from unicodedata import normalize

import pytest

from skillyard.util import globs

FOLDERS = ["", "a/", "ab/", "a/a/", "a/b/", "b/a/b/", "[b]/"]
FILES = [folder + name for folder in FOLDERS for name in ("a.py", "b.ts", "ba", ".c", "-")]
PIECES = ["a", "a", "b", "*", "*", "**", "?", ".py", ".*", "[ab]", "[!a]", "[^b]", "[a-c]", "[[]b[]]", "[a-]"]


@cache
def has_star_fault():
    """Against its own manual, git before 2.52 lets the stars in `a**/b` cross folders."""
    version = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, re.findall(r"\d+", version)[:2])) < (2, 52)


def random_glob(draw):
    names = ["".join(draw.choices(PIECES, k=draw.choice([1, 1, 2]))) for _ in range(draw.randint(1, 3))]
    if has_star_fault():
        names = [re.sub(r"\*+", "*", name) for name in names]
    parts = [draw.choice([name, name, name, "**"]) for name in names]
    return draw.choice(["", "", "/"]) + "/".join(parts) + draw.choice(["", "", "/"])


def matched(glob, paths):
    patterns = globs.anchored(globs.split(glob))
    return {path for path in paths if any(globs.matches(pattern, path) for pattern in patterns)}


def ignored_by_git(world, cases):
    """For each list of lines, the files that a `.gitignore` with them ignores."""
    for number, lines in enumerate(cases):
        (world.project / str(number)).mkdir()
        (world.project / f"{number}/.gitignore").write_text("\n".join(lines), encoding="utf-8")
    asked = "".join(f"{number}/{file}\0" for number in range(len(cases)) for file in FILES)
    command = ["git", "-c", "core.ignoreCase=false", "check-ignore", "--no-index", "-z", "--stdin"]
    done = subprocess.run(command, cwd=world.project, input=asked, capture_output=True, text=True, check=True)
    ignored = set(done.stdout.split("\0"))
    return [{file for file in FILES if f"{number}/{file}" in ignored} for number in range(len(cases))]


def test_a_glob_matches_what_git_ignores(world):
    draw = random.Random(11)
    cases = [[random_glob(draw) for _ in range(draw.choice([1, 1, 3]))] for _ in range(1500)]
    for lines, ignored in zip(cases, ignored_by_git(world, cases), strict=True):
        glob = lines[0] if len(lines) == 1 else "{%s,{%s,%s}}" % tuple(lines)  # noqa: UP031
        assert matched(glob, FILES) == ignored, glob


def test_exclusions_cover_what_git_ignores(world):
    draw = random.Random(12)
    cases = [
        [draw.choice(["", "!"]) + random_glob(draw) for _ in range(draw.randint(1, 5))] for _ in range(1000)
    ]
    for lines, ignored in zip(cases, ignored_by_git(world, cases), strict=True):
        assert set(filter(globs.Exclusions(lines).covers, FILES)) == ignored, lines


def test_two_stars_within_a_name_are_one():
    assert matched("a**/b", ["a/b", "ax/b", "ab", "a/x/b"]) == {"a/b", "ax/b"}


@pytest.mark.parametrize(
    ("glob", "cause"),
    [
        ("*.{js,ts", "unpaired"),
        ("*.js,ts}", "unpaired"),
        ("*.{js}", "no choice"),
        ("${a,b}.tsx", "no choice"),
        ("[ab", "unpaired"),
        ("ab]", "unpaired"),
        ("[[]a]]", "unpaired"),
        ("[a/b]", "unpaired"),
        ("*.[c,h]", "no commas"),
        ("[[:digit:]]", "classes"),
        ("[z-a]", "backwards"),
        ("v{1..3}", "no range"),
        ("*.{js, ts}", "spaces"),
        (r"\[id\]", "for a bracket"),
        ("'*.py'", "quotes"),
        ("\u201c*.py\u201d", "quotes"),
        ("~/shop/*.py", "inside the project"),
        ("C:/shop/*.py", "inside the project"),
        ("!*.py", "only at the start of a pattern in `exclude`"),
        ("{a,!b}", "only at the start"),
        ("*.@(js|ts)", "neither"),
        ("a/../b", "without `.`"),
        ("{a,b}" * 40, "more than 200"),
        ("{a," * 240 + "b" + "}" * 240, "more than 200"),
        ("[" * 20_000, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_matched_is_refused_with_the_cause(glob, cause):
    with pytest.raises(ValueError, match=cause):
        globs.anchored(globs.split(glob))


@pytest.mark.parametrize("glob", ["Büro/*", "B[üö]ro", "B?ro", "{{name}}"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_umlauts_match_however_they_are_saved(glob, form):
    paths = {normalize(saved, "Büro/{{name}}") for saved in ("NFC", "NFD")}
    assert matched(normalize(form, glob), paths) == paths


@pytest.mark.parametrize("glob", ["app/[[]id]", "app/[[]id[]]", "{app/[[]id],x}"])
def test_a_bracket_is_written_as_the_message_advises(glob):
    assert matched(glob, ["app/[id]/page.tsx", "app/i/page.tsx"]) == {"app/[id]/page.tsx"}


def test_many_stars_do_not_hang():
    assert not matched("**/" * 30 + "*a" * 30 + "b", ["/".join(["a" * 60] * 40)])


def test_a_rule_covers_the_folder_that_it_names_but_no_file_in_a_folders_place():
    assert globs.covers("", ["src/**"], "src")
    assert not globs.covers("", ["docs/*/**"], "docs/a.md")


def test_choices_are_spelt_out_and_the_rules_own_path_is_no_pattern():
    patterns = globs.anchored(globs.split("*.{ts,tsx}, ./x/"), "app/[id]")
    assert patterns == ("app/[[]id]/**/*.ts", "app/[[]id]/**/*.tsx", "app/[[]id]/x/**")
    assert globs.matches(patterns[1], "app/[id]/page.tsx")
    assert not globs.matches(patterns[1], "app/i/page.tsx")
