import os
import subprocess
import sys

import pytest
import yaml
from sarif_pydantic import Sarif

from support.cli import run, run_process
from support.world import REPOSITORY, link, skill_text, write, write_skill


@pytest.fixture
def typo(world):
    return write_skill(world.project / "skills/notes", "Use when: tagging")


def test_text(world, typo):
    outcome = run(world.project, "lint")
    assert outcome.status == 1
    assert outcome.out == (
        "skills/notes/SKILL.md:3:14: error [unquoted-text]\n"
        "  `description` needs quoting: YAML takes a colon before a space or line end"
        " for the start of a value. In Copilot CLI the skill is dropped.\n"
        "  3 | description: Use when: tagging\n"
        "                   ^^^^^^^^^^^^^^^^^\n"
        "  fix: put the whole value in quotes (--fix does it)\n\n"
        "1 skill: 1 error; `skillyard lint --fix` mends 1\n"
    )


def test_only_errors_fail(world, typo):
    outcome = run(world.project, "lint", "--agent", "gemini", "--format", "json")
    [finding] = outcome.json["findings"]
    assert outcome.status == 0
    assert (
        finding.items()
        >= {"severity": "warning", "path": "skills/notes/SKILL.md", "line": 3, "column": 14}.items()
    )


def test_sarif(world):
    write_skill(world.project / "a b/notes", name="[x](https://example.invalid)")
    log = Sarif.model_validate_json(run(world.project, "lint", "--format", "sarif").out)
    results = log.runs[0].results
    assert {result.rule_id for result in results} <= {rule.id for rule in log.runs[0].tool.driver.rules}
    assert results[0].locations[0].physical_location.artifact_location.uri == "a%20b/notes/SKILL.md"
    assert not any("[x]" in result.message.text for result in results)


@pytest.mark.parametrize("output_format", ["text", "github"])
def test_a_skills_text_cannot_command_the_terminal_or_the_runner(world, output_format):
    write_skill(world.project / "a,b\x1b[2J", name='"\\e]0;x\\a\\n::error::no \\u202e"')
    out = run_process(world.project, "lint", "--format", output_format).out
    assert "\\x1b]0;x\\x07\\n::error::no \\u202e" in out
    assert not {"\x1b", "\x07", "\u202e"} & set(out)
    assert not any(line.lstrip().startswith("::error::") for line in out.splitlines())


def test_diff_and_dry_run_change_nothing(world, typo):
    assert '+description: "Use when: tagging"' in run(world.project, "lint", "--fix", "--diff").out
    assert "Would fix skills/notes/SKILL.md" in run(world.project, "lint", "--fix", "--dry-run").out
    assert typo.read_text() == skill_text("notes", "Use when: tagging")


def test_fix_keeps_links_and_permissions(world):
    real = write(world.top / "elsewhere.md", skill_text("notes", "Use when: tagging"))
    real.chmod(0o750)
    link(world.project / "notes/SKILL.md", real)

    outcome = run(world.project, "lint", "--fix", "--agent", "copilot")

    assert (outcome.status, outcome.out) == (0, "Fixed notes/SKILL.md\n1 skill: nothing found\n")
    assert real.read_text() == skill_text("notes", '"Use when: tagging"')
    assert (world.project / "notes/SKILL.md").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(("path", "cause"), [(".", "there is no SKILL.md"), ("gone", "does not exist")])
def test_nothing_to_check_is_not_a_pass(world, path, cause):
    outcome = run(world.project, "lint", path)
    assert outcome.status == 2
    assert cause in outcome.err


def test_the_github_action_annotates_and_fails(world, typo):
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    step = next(step for step in steps if step.get("id") == "lint")
    env = {**os.environ, "PYTHON": sys.executable, "SKILL_PATHS": "skills\n", "CHECK": "true"}

    done = subprocess.run(
        ["bash", "-e", "-c", step["run"]], cwd=world.project, env=env, capture_output=True, text=True
    )

    assert done.returncode == 1
    assert done.stdout.startswith("::error file=skills/notes/SKILL.md,line=3,col=14,title=unquoted-text::")
    assert "Check failed" in done.stdout


@pytest.mark.parametrize(("settings", "status"), [("", 2), ('exclude = ["old"]\n', 0)])
def test_says_that_the_only_skills_are_ignored(world, settings, status):
    subprocess.run(["git", "init", "-q"], cwd=world.project, check=True)
    write(world.project / "skillyard.toml", settings)
    write(world.project / ".gitignore", "build/\n")
    write_skill(world.project / "build/notes", "Use when tagging.")
    if settings:
        write_skill(world.project / "old/memo", "Use when tagging.")
    outcome = run(world.project, "lint")
    assert outcome.status == status
    assert "git ignores were not searched; to check build/notes, name the folder" in outcome.err
    assert "1 skill" in run(world.project, "lint", "build/notes").out
