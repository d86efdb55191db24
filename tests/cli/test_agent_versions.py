"""Commands predict for the installed release, and say when that is a guess."""

import os
import shutil
from pathlib import Path

import pytest

from skillyard.agents.registry import AGENTS
from skillyard.cli import verifying
from skillyard.util import folders
from support.browsing import client, serving, settled
from support.cli import run
from support.hooking import added_to, connect
from support.world import link, oldest_codex, program, skill_text, write, write_skill

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the made-up installs are shell scripts")


@pytest.fixture(autouse=True)
def only_made_up_agents(world, monkeypatch):
    for tool in filter(None, map(shutil.which, ("git", "node"))):
        link(world.top / "bin" / Path(tool).name, Path(tool).resolve())
    monkeypatch.setenv("PATH", str(world.top / "bin"))
    write_skill(world.project / ".agents/skills/notes", "Drafts notes.")


def install(world, agent_id, version, script="exit 1"):
    agent = AGENTS[agent_id]
    package = world.top / "lib/node_modules" / agent.npm_package
    write(package / "package.json", {"name": agent.npm_package, "version": version})
    write(package / "bin/start", f"#!/bin/sh\n{script}\n").chmod(0o755)
    (world.top / "bin" / agent.program).unlink(missing_ok=True)
    link(world.top / "bin" / agent.program, package / "bin/start")


def codex_view(world, *options, folder=None):
    report = run(folder or world.project, "doctor", "--agent", "codex", "--format", "json", *options).json
    return report["agents"]["codex"] | {"problems": report["problems"]}


def test_an_older_release_is_predicted_without_starting_it(world):
    install(world, "codex", "0.160.0", f": >{world.top}/started")

    view = codex_view(world)

    assert (view["version"], view["verification"], view["problems"]) == ("0.160.0", "covered", [])
    assert view["skills"][-1]["shown"] == "Drafts notes."
    assert run(world.project, "list", "--format", "json").json["skills"][0]["agents"]["codex"] == "full"
    assert "Codex 0.160.0 " in run(world.project, "doctor").out
    assert not (world.top / "started").exists()


@pytest.mark.parametrize(
    ("place", "version"),
    [
        (".codex/packages/standalone/releases/0.160.0-aarch64-apple-darwin/bin/codex", "0.160.0"),
        (".codex/packages/standalone/releases/0.160.0-rc.1-x86_64-apple-darwin/codex", "0.160.0-rc.1"),
        ("Caskroom/codex/0.160.0/codex-aarch64-apple-darwin", "0.160.0"),
        ("Cellar/codex/0.160.0_1/bin/codex", "0.160.0"),
        ("share/codex/versions/0.160.0", "0.160.0"),
        ("codex/tools/node/22.1.0/bin/codex", None),
    ],
)
def test_the_release_is_told_from_where_an_installer_put_it(world, place, version):
    write(world.home / place, "#!/bin/sh\nexit 1\n").chmod(0o755)
    link(world.top / "bin/codex", world.home / place)
    assert codex_view(world)["version"] == version


def test_check_assumes_the_named_release_or_else_the_newest(world):
    install(world, "codex", "0.160.0")
    assert codex_view(world, "--check")["version"] == AGENTS["codex"].version

    write(world.project / "skillyard.toml", '[agent-versions]\ncodex = "0.170.0"\n')
    assert codex_view(world, "--check")["budget"]["limit"] == 10_000
    assert codex_view(world)["version"] == "0.160.0"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('codex = "latest"', "must be one release"),
        ('kodex = "1.0.0"', "unknown agent"),
        ("codex = 0.17", "str"),
    ],
)
def test_a_mistyped_version_is_refused(world, line, cause):
    write(world.project / "skillyard.toml", f"[agent-versions]\n{line}\n")
    outcome = run(world.project, "doctor")
    assert (outcome.status, cause in outcome.err) == (2, True)


def test_lint_runs_the_parser_of_the_installed_release(world):
    file = write(world.project / ".agents/skills/notes/SKILL.md", "\ufeff" + skill_text("notes"))
    assert run(world.project, "lint", "--agent", "gemini").status == 0

    install(world, "gemini", "0.61.0")
    assert run(world.project, "lint", "--agent", "gemini").status == 1
    assert "the skill is dropped" in run(world.project, "why", "notes", "--agent", "gemini").out
    run(world.project, "lint", "--agent", "gemini", "--fix", "--yes")
    assert file.read_bytes() == skill_text("notes").encode()


@pytest.mark.parametrize("version", ["9.9.9", "0.100.0", "0.175.0", "0.170.0-alpha.1", "unheard of"])
def test_a_release_that_is_not_covered_is_marked(world, version):
    install(world, "codex", version)
    write(world.project / ".agents/skills/broken/SKILL.md", "no frontmatter")

    view, text = codex_view(world), run(world.project, "doctor", "--agent", "codex").out

    assert (view["verified"], view["verification"]) == (False, "unverified")
    assert {problem["verified"] for problem in view["problems"]} == {False}
    assert "(unverified)" in text
    assert {"(unverified for Codex" in line for line in text.splitlines() if "fix:" in line} == {True}
    for command in (["why", "notes"], ["show", "notes"], ["list"], ["fit"]):
        assert "is unverified" in run(world.project, *command).err
        assert "is unverified" in run(world.project, *command, "--format", "json").json["unverified"]["codex"]
    assert "codex (unverified)" in run(world.project, "list").out
    assert "(unverified for Codex" in run(world.project, "why", "notes").out


def test_add_tells_what_the_installed_release_will_list(world):
    for name, version in (("older", "0.160.0"), ("future", "9.9.9")):
        install(world, "codex", version)
        source = write_skill(world.top / name).parent
        outcome = run(world.project, "add", source, "--agent", "codex", "--yes")
        assert ("Listed in full by Codex" in outcome.out) == (name == "older")
        assert ("is unverified" in outcome.err) == (name == "future")


def test_the_console_marks_it_too_and_notices_an_update(world):
    install(world, "codex", "9.9.9")
    with serving(world.project) as origin:
        browser = client(origin, "reads")
        assert "Codex 9.9.9 is unverified" in settled(browser, "/")

        install(world, "codex", "0.160.0")
        assert "unverified" not in settled(browser, "/", having="0.160.0")


def test_the_hook_names_the_skill_tool_only_if_the_release_reads_the_file(world):
    trusting = {"security": {"folderTrust": {"enabled": False}}}
    write(world.home / ".gemini/settings.json", trusting)
    write(world.project / ".agents/skills/notes/SKILL.md", "\ufeff" + skill_text("notes"))
    connect(world, "gemini")
    assert "activate_skill" in added_to(world, "::notes", "gemini")

    for version, is_read in (("0.61.0", False), ("0.72.0", True)):
        install(world, "gemini", version)
        assert ("activate_skill" in added_to(world, "::notes", "gemini")) == is_read


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"told": [{"version": 3}]}'])
def test_a_damaged_memory_counts_as_none(world, damage):
    install(world, "codex", "9.9.9")
    write(Path(folders.cache("live"), "codex.json"), damage)
    assert codex_view(world)["verification"] == "unverified"


@pytest.mark.real_agent
class TestLiveCheck:
    def test_agreement_lifts_the_mark_for_that_release(self, world):
        install(world, "codex", "9.9.9", f'exec {program("codex")} "$@"')

        assert codex_view(world, "--live")["verification"] == "confirmed"
        assert "unverified" not in run(world.project, "doctor").out

        install(world, "codex", "9.9.10")
        assert codex_view(world)["verification"] == "unverified"

    def test_a_difference_is_remembered_and_shown(self, world):
        install(world, "codex", "9.9.9", f'exec {program("codex")} --disable omit_skill_descriptions "$@"')
        assert run(world.project, "doctor", "--live").status == 1

        text = run(world.project, "doctor").out
        assert "does not behave as predicted" in text
        assert 'really:    listed as "Drafts notes."' in text
        assert [one["name"] for one in codex_view(world)["observed"]["differences"]] == ["notes"]
        assert codex_view(world, "--check")["observed"] is None

    def test_a_changed_budget_is_found_with_a_small_library(self, world):
        install(world, "codex", "9.9.9", f'exec {program("codex")} -c model_context_window=100000 "$@"')

        view = codex_view(world, "--live")

        assert view["verification"] == "contradicted"
        [difference] = view["observed"]["differences"]
        assert difference["name"].startswith("the budget")
        assert [path.name for path in (world.project / ".agents/skills").iterdir()] == ["notes"]

    @pytest.mark.parametrize("agent_id", ["claude-code", "copilot"])
    def test_an_unchanged_budget_agrees(self, world, agent_id):
        write_skill(world.project / ".claude/skills/plans", "Drafts plans.")
        install(world, agent_id, "9.9.9", f'exec {program(agent_id)} "$@"')

        report = run(world.project, "doctor", "--agent", agent_id, "--live", "--format", "json").json

        assert report["agents"][agent_id]["verification"] == "confirmed"

    def test_a_project_without_skills_verifies_nothing(self, world):
        install(world, "codex", "9.9.9", f'exec {program("codex")} "$@"')
        shutil.rmtree(world.project / ".agents")
        assert codex_view(world, "--live")["verification"] == "unverified"

    def test_it_is_offered_at_a_terminal(self, world, monkeypatch):
        monkeypatch.setattr(verifying, "has_terminal", lambda: True)
        install(world, "codex", "9.9.9", f'exec {program("codex")} "$@"')

        assert "Run the live check on Codex 9.9.9" in run(world.project, "doctor", stdin="n\n").out
        assert "as predicted" in run(world.project, "doctor", stdin="y\n").out
        assert "live check" not in run(world.project, "doctor").out

    def test_it_learns_the_version_behind_a_launcher(self, world):
        write(world.top / "bin/codex", f'#!/bin/sh\nexec {oldest_codex()} "$@"').chmod(0o755)
        assert codex_view(world)["version"] is None

        assert codex_view(world, "--live")["live"]["differences"] == []
        assert codex_view(world)["version"] == AGENTS["codex"].releases.oldest

    def test_with_check_it_compares_the_installed_release(self, world):
        link(world.top / "bin/codex", oldest_codex().resolve())
        view = codex_view(world, "--check", "--live")
        assert (view["live"]["version"], view["live"]["differences"]) == (AGENTS["codex"].releases.oldest, [])
