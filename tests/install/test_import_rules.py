import subprocess

import pytest

from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.planning.existing import existing_rules
from support.browsing import client, serving
from support.cli import run
from support.workspaces import contents, use_agents, write_rule
from support.world import link, write, write_skill

LONG = "Annotate every function that you add.\n\nAnnotate the private ones as well.\n"
FILES = {
    ".cursor/rules/always.mdc": "---\ndescription:\nglobs: *.md\nalwaysApply: true\n---\nNever log tokens.\n",
    ".cursor/rules/typed.mdc": f"---\ndescription: Types: all\nglobs: *.py,src/**/*.{{ts,tsx}}\n---\n{LONG}",
    ".cursor/rules/db/Migrations.mdc": "---\ndescription: For migrations\nglobs: \n---\nBack up.\n",
    ".cursor/rules/release.mdc": "---\nglobs: null\nalwaysApply: false\n---\nTag the zeppelin.\n",
    ".github/instructions/go.instructions.md": '\ufeff---\r\napplyTo: "cmd/**"\r\n---\r\nUse tabs.\r\n',
    ".github/instructions/tokens.instructions.md": "---\napplyTo: '**'\n---\nNever log tokens.\n",
    "api/.claude/rules/cents.md": "Amounts are in cents.\n",
    "web/.cursor/rules/css.mdc": "---\nglobs: *.css\n---\nNo floats.\n",
    "web/AGENTS.md": "Use pnpm.\n",
}


@pytest.fixture
def project(world):
    subprocess.run(["git", "init", "-q", world.project], check=True)
    for name, text in FILES.items():
        write(world.project / name, text.encode())
    return world.project


def existing(folder, *command):
    found = run(folder, *(command or ("rule", "list")), "--format=json").json["existing"]
    return {one["file"]: (one["when"], one["globs"], one["agents"]) for one in found}


def rules(project):
    return {one["key"]: one["globs"] for one in run(project, "rule", "list", "--format=json").json["items"]}


def test_rules_are_listed_where_they_lie_with_the_agents_that_get_them(project):
    write_rule(project, "ours", LONG, paths=["*.rs"])
    run(project, "sync")
    assert existing(project) == {
        ".cursor/rules/always.mdc": ("always", [], ["cursor"]),
        ".cursor/rules/typed.mdc": ("matching", ["*.py", "src/**/*.{ts,tsx}"], ["cursor"]),
        ".cursor/rules/db/Migrations.mdc": ("on-request", [], ["cursor"]),
        ".cursor/rules/release.mdc": ("manual", [], ["cursor"]),
        ".github/instructions/go.instructions.md": ("matching", ["cmd/**"], ["copilot", "vscode"]),
        ".github/instructions/tokens.instructions.md": ("always", [], ["copilot", "vscode"]),
        "api/.claude/rules/cents.md": ("always", [], ["claude-code", "copilot"]),
        "web/.cursor/rules/css.mdc": ("matching", ["*.css"], ["cursor"]),
        "web/AGENTS.md": ("always", [], ["claude-code", "codex", "copilot", "opencode", "cursor"]),
    }
    assert "import --rules" in run(project, "rule", "list").out


def test_context_names_what_applies_to_a_file_or_can_inside_a_folder(project):
    write_rule(project, "elsewhere", paths=["docs/**/*.md"])
    write_rule(project, "inside", paths=["web/src/*.ts"])
    write_rule(project / "web/src", "deeper")
    for_file, for_folder = existing(project, "context", "web/a.py"), existing(project, "context", "web")
    assert {".cursor/rules/typed.mdc", "web/AGENTS.md"} <= for_file.keys()
    assert for_folder.keys() - for_file.keys() == {"web/.cursor/rules/css.mdc"}
    assert not {".github/instructions/go.instructions.md", "api/.claude/rules/cents.md"} & for_folder.keys()
    further = run(project, "context", "web", "--format=json").json["for_some_files"]
    assert {one["name"] for one in further} == {"inside", "deeper"}


def test_search_finds_them_and_follows_changes(project):
    def found(word):
        return [
            (m["name"], m["agents"]) for m in run(project, "search", word, "--format=json").json["matches"]
        ]

    assert found("zeppelin") == [("release", ["cursor"])]
    write(project / ".cursor/rules/new.mdc", "Feed the walrus.")
    assert found("walrus") == [("new", ["cursor"])]
    write(project / ".cursor/rules/new.mdc", "Feed the yak.")
    assert found("yak") == [("new", ["cursor"])]
    write(project / "web/GEMINI.md", "Mind the ocelot.")
    assert found("ocelot") == [("GEMINI.md", ["copilot", "gemini"])]


def test_import_keeps_each_scope_and_can_be_undone(project):
    use_agents(project, "claude-code", "codex", "copilot", "cursor")
    before = contents(project)
    outcome = run(project, "import", "--rules", "--yes")
    assert outcome.status == 0, outcome
    assert rules(project) == {
        "always": [],
        "typed": ["*.py", "src/**/*.{ts,tsx}"],
        "go": ["cmd/**"],
        "api/cents": [],
        "web/css": ["*.css"],
    }
    assert list(existing(project)) == ["web/AGENTS.md"]
    compiled = (project / "AGENTS.md").read_text()
    assert compiled.count("Never log tokens.") == 1
    assert "Back up." not in compiled
    assert "zeppelin" not in compiled
    skills = run(project, "skill", "list", "--format=json").json["items"]
    assert {one["name"]: one["manual_only"] for one in skills} == {"db-migrations": False, "release": True}
    assert run(project, "sync", "--check").status == 0
    assert run(project, "lint").status == 0
    assert "no rules to import" in run(project, "import", "--rules", "--yes").out
    assert run(project, "undo", "--yes").status == 0
    assert contents(project) == before


def test_without_agents_it_writes_nothing_for_cursor_and_says_so(project):
    outcome = run(project, "import", "--rules", "--yes")
    assert "add `cursor` to `agents`" in outcome.out + outcome.err
    assert not list(project.rglob("*.mdc"))


def test_a_private_file_stays_where_it_is(project):
    write(project / ".gitignore", "mine.md\n")
    mine = write(project / ".claude/rules/mine.md", "My secret habit.\n")
    assert run(project, "import", "--rules", "--yes").status == 0
    assert [file for file in project.rglob("*.md") if "secret habit" in file.read_text()] == [mine]


@pytest.mark.parametrize(
    ("name", "head"),
    [
        (".claude/rules/odd.md", "globs: '*.py'"),
        (".github/instructions/odd.instructions.md", "applyTo: '**'\nexcludeAgent: coding-agent"),
        (".cursor/rules/odd.mdc", "globs: '!*.py'"),
    ],
)
def test_what_would_widen_is_left(project, name, head):
    file = write(project / name, f"---\n{head}\n---\nBe odd.\n")
    assert run(project, "import", "--rules", "--yes").status == 1
    assert file.exists()
    assert "odd" not in rules(project)


def test_a_file_that_no_agent_loads_is_shown_and_not_brought_to_life(project):
    file = write(project / ".cursor/rules/dead.md", "---\nalwaysApply: true\n---\nBe odd.\n")
    assert existing(project)[".cursor/rules/dead.md"][2] == []
    assert run(project, "import", "--rules", "--yes").status == 0
    assert file.exists()
    assert "dead" not in rules(project)


def test_a_name_that_is_taken_overwrites_nothing(project):
    ours = write_rule(project, "always", "Be kind.\n")
    skill = write_skill(project / ".claude/skills/release")
    run(project, "import", "--rules", "--yes")
    assert ours.read_text() == "Be kind.\n"
    assert "zeppelin" not in skill.read_text()
    assert "always-2" in rules(project)


def test_nothing_goes_if_the_rules_cannot_be_compiled_or_would_be_ignored(world, project):
    link(project / "AGENTS.md", write(world.top / "outside.md", "Other."))
    before = contents(project)
    assert run(project, "import", "--rules", "--yes").status != 0
    assert contents(project) == before
    (project / "AGENTS.md").unlink()
    write(project / ".gitignore", ".agents/\n")
    assert run(project, "import", "--rules", "--yes").status == 1
    assert all((project / name).exists() for name in FILES)


def test_init_sees_the_editors_and_names_the_import(project):
    found = run(project, "init", "--yes", "--format=json").json
    assert {"cursor", "vscode"} <= set(found["agents"])
    assert found["next"] == "skillyard import --rules"


def test_the_console_shows_them_as_text(project):
    write(project / ".claude/rules/odd.md", "# <b>Bold</b>\n")
    with serving(project) as origin:
        page = client(origin, "writes").get("/workspace").text
    assert ".cursor/rules/typed.mdc" in page
    assert "For Copilot CLI, VS Code" in page
    assert "&lt;b&gt;Bold" in page


def test_teammates_see_no_private_file_nor_a_link_to_one(project):
    write(project / ".gitignore", "mine.md\n")
    link(project / ".cursor/rules/linked.mdc", write(project / ".claude/rules/mine.md", "My secret habit.\n"))
    for private in True, False:
        found = existing_rules(Scan(Project(project), private=private))
        assert [rule.is_private for rule in found if "secret" in rule.body] == ([True] if private else [])
