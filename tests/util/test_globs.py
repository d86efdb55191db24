import subprocess

import pytest

from skillyard.util import globs

PATHS = ["a.py", "src/a.py", "src/x/a.py", "src/a.ts", "lib/src/a.py", "srcs/a.py", "src/x/y/b.tsx"]


@pytest.mark.parametrize(
    "glob", ["*.py", "/*.py", "src", "src/*.py", "src/**", "src/**/*.py", "**/x/*", "a.?s", "[ab].ts*", "**"]
)
def test_a_glob_matches_what_git_would_ignore(world, glob):
    (world.project / ".gitignore").write_text(glob + "\n", encoding="utf-8")
    done = subprocess.run(["git", "check-ignore", *PATHS], cwd=world.project, capture_output=True, text=True)
    [pattern] = globs.anchored([glob], "")
    assert [path for path in PATHS if globs.matches(pattern, path)] == done.stdout.split()


def test_choices_are_spelt_out_and_the_rules_own_path_is_no_pattern():
    patterns = globs.anchored(globs.split("*.{ts,tsx}, ./x/"), "app/[id]")
    assert patterns == ("app/[[]id]/**/*.ts", "app/[[]id]/**/*.tsx", "app/[[]id]/x/**")
    assert globs.matches(patterns[1], "app/[id]/page.tsx")
    assert not globs.matches(patterns[1], "app/i/page.tsx")
