import pytest

from skillyard.agents.registry import AGENTS
from skillyard.errors import Refusal
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Kind
from skillyard.planning.compiled.delivery import Delivery, Loaded
from skillyard.planning.texts import MAIN
from skillyard.workspace.requests import Create, Update
from support.cli import run
from support.scripted_model import converse, steps
from support.teams import git
from support.workspaces import contents, save, token_of, use_agents, write_rule
from support.world import link, write

CLAUDE_FILE = ".claude/rules/skillyard.md"


def sync(world, status=0):
    outcome = run(world.project, "sync")
    assert outcome.status == status, outcome.out + outcome.err
    assert run(world.project, "sync", "--check").status == status
    return outcome.out


def holders(world, text="Obey this."):
    found = contents(world.project).items()
    return sorted(
        n for n, leaf in found if text.encode() in getattr(leaf, "data", b"") and ".agents/" not in n
    )


def loads(world, agent_id, start="", name="a"):
    workspace = Inventory.load(world.project)
    return Delivery(workspace.project).loads(AGENTS[agent_id].instructions, start, workspace.find(name))


def replace_in(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize(
    ("agents", "files"),
    [
        (["claude-code"], [CLAUDE_FILE]),
        (["codex", "copilot", "opencode"], ["AGENTS.md"]),
        (["gemini", "copilot"], ["GEMINI.md"]),
        (list(AGENTS), ["AGENTS.md"]),
    ],
)
def test_only_the_projects_agents_get_files_and_they_go_with_the_rule(world, agents, files):
    use_agents(world.project, *agents)
    before = contents(world.project)
    rule = write_rule(world.project, "a")
    assert run(world.project, "sync", "--check").status == 1
    assert holders(world) == []
    sync(world)
    assert holders(world) == files
    assert {loads(world, agent) for agent in agents} == {Loaded.AT_START}
    rule.unlink()
    sync(world)
    assert contents(world.project) == before


@pytest.mark.parametrize("way", ["link", "import", "link checked out as text"])
def test_an_agent_that_reads_agents_md_through_its_own_file_gets_no_second_copy(world, way):
    write_rule(world.project, "a")
    for name in "CLAUDE.md", "GEMINI.md":
        if way == "link":
            link(world.project / name, world.project / "AGENTS.md")
        else:
            write(world.project / name, "@AGENTS.md\n" if way == "import" else "AGENTS.md")
    sync(world)
    local = [".claude/rules/skillyard.local.md"] if "text" in way else []
    assert holders(world) == [*local, "AGENTS.md"]
    assert loads(world, "claude-code", "api") is Loaded.AT_START
    assert "skillyard.local" not in git(world.project, "status", "--porcelain", "-uall")


@pytest.mark.real_agent
@pytest.mark.parametrize("is_link", [True, False])
def test_claude_code_in_a_subfolder_gets_a_rule_once_with_a_linked_or_importing_claude_md(world, is_link):
    write_rule(world.project, "a")
    page = world.project / "CLAUDE.md"
    link(page, world.project / "AGENTS.md") if is_link else write(page, "@AGENTS.md\n")
    sync(world)
    world.cwd = write(world.project / "api/x.py", "").parent
    assert converse(world, "claude-code", steps())[0].text.count("Obey this.") == 1


def test_text_around_the_block_stays_as_it_was_saved(world):
    rule = write_rule(world.project, "a")
    page = write(world.project / "AGENTS.md", b"\xef\xbb\xbf# Caf\xe9\r\n")
    sync(world)
    page.write_bytes(page.read_bytes() + b"After\n")
    write(rule, "Changed.\n")
    sync(world)
    assert b"\r\n\r\nChanged.\r\n" in page.read_bytes()
    rule.unlink()
    sync(world)
    assert page.read_bytes() == b"\xef\xbb\xbf# Caf\xe9\r\nAfter\n"


def test_a_checkout_with_other_line_ends_is_in_sync(world):
    write_rule(world.project, "a")
    sync(world)
    for name in [*holders(world), ".agents/rules/a.md"]:
        replace_in(world.project / name, "\n", "\r\n")
    assert run(world.project, "sync", "--check").status == 0


@pytest.mark.parametrize("file", ["AGENTS.md", CLAUDE_FILE])
def test_a_hand_edit_is_kept_and_reported_until_the_rule_has_it(world, file):
    write(world.project / "CLAUDE.md", "Our ways.\n")
    rule, other = write_rule(world.project, "a"), write_rule(world.project, "b", "Old.\n")
    sync(world)
    replace_in(world.project / file, "Obey this.", "Obey this, mostly.")
    write(other, "New.\n")
    rule.unlink()
    assert "was edited here" in sync(world, status=1)
    assert holders(world, "mostly") == [file]
    assert "AGENTS.md" in holders(world, "New.")
    write(rule, "Obey this, mostly.\n")
    sync(world)


def test_text_typed_at_the_top_of_the_block_is_kept(world):
    rule = write_rule(world.project, "a")
    sync(world)
    replace_in(world.project / "AGENTS.md", "rules) -->\n", "rules) -->\nMine.\n")
    rule.unlink()
    sync(world, status=1)
    assert (holders(world, "Mine."), holders(world)) == (["AGENTS.md"], [])


def test_a_rule_that_breaks_keeps_its_last_good_text(world):
    rule = write_rule(world.project, "a")
    sync(world)
    write(rule, "---\npriority: soon\n---\n")
    assert "`priority` is soon" in sync(world, status=1)
    assert holders(world) == ["AGENTS.md"]


def test_damaged_markers_refuse_a_change_and_fail_sync(world):
    write_rule(world.project, "a")
    sync(world)
    replace_in(world.project / "AGENTS.md", "<!-- skillyard:end -->", "")
    before = contents(world.project)
    with pytest.raises(Refusal, match=r"AGENTS\.md: .*marker on line 2"):
        save(world.project, Update(Kind.RULE, "a", token_of(world.project, "a"), {MAIN: "New."}))
    sync(world, status=1)
    assert contents(world.project) == before


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("AGENTS.md", "../outside/AGENTS.md"),
        ("AGENTS.md", ".git/config"),
        ("AGENTS.md", "run.sh"),
        ("AGENTS.md", "sub/AGENTS.md"),
        ("AGENTS.md", ".agents/memories/m.md"),
        (".claude", "../outside"),
        (".claude/rules/skillyard", "sub"),
        (".claude/rules/skillyard/a.md", "sub/AGENTS.md"),
    ],
)
def test_nothing_is_compiled_through_a_link_to_something_else(world, path, target):
    for file in "../outside/AGENTS.md", "run.sh", "sub/AGENTS.md", ".agents/memories/m.md":
        write(world.project / file, "Mine.\n")
    link(world.project / path, (world.project / target).resolve())
    before = contents(world.top)
    with pytest.raises(Refusal, match="link"):
        save(world.project, Create(Kind.RULE, "a", {MAIN: '---\npaths: "*.py"\n---\nObey this.'}))
    assert contents(world.top) == before


@pytest.mark.parametrize(
    ("rule_at", "claude_md_at", "agents_md_at", "is_hidden"),
    [
        ("", "", None, True),
        ("api", "", None, True),
        ("", "api", None, True),
        ("api", "", "web", True),
        ("api", "web", None, True),
        ("api", "", "", False),
    ],
)
def test_opencode_is_told_of_a_claude_md_for_as_long_as_our_file_hides_it(
    world, rule_at, claude_md_at, agents_md_at, is_hidden
):
    write(world.project / claude_md_at / "CLAUDE.md", "Our ways.\n")
    if agents_md_at is not None:
        write(world.project / agents_md_at / "AGENTS.md", "Our other ways.\n")
    before = contents(world.project)
    rule = write_rule(world.project / rule_at, "a")
    sync(world)
    assert holders(world, '"CLAUDE.md"') == ["opencode.jsonc"] * is_hidden
    rule.unlink()
    sync(world)
    assert contents(world.project) == before


def test_opencodes_own_settings_gain_the_entry_or_stop_the_change(world):
    write(world.project / "CLAUDE.md", "Our ways.\n")
    file = write(world.project / "opencode.json", '{"instructions": ')
    request = Create(Kind.RULE, "a", {MAIN: "Obey this."})
    with pytest.raises(Refusal, match=r"opencode\.json: .*skips CLAUDE\.md"):
        save(world.project, request)
    write(file, '// mine\n{"instructions": ["a.md"]}')
    save(world.project, request)
    sync(world)
    assert file.read_bytes() == b'// mine\n{"instructions": ["a.md", "CLAUDE.md"]}'


def test_an_agent_loads_only_what_is_there_current_and_within_its_reach(world):
    rule = write_rule(world.project / "api", "a")
    assert loads(world, "codex", "api") is Loaded.NEVER
    sync(world)
    assert [loads(world, "codex", start) for start in ("", "api/v1")] == [Loaded.NEVER, Loaded.AT_START]
    assert loads(world, "claude-code") is Loaded.ON_READ
    write(world.project / "api/AGENTS.override.md", "Mine.")
    assert loads(world, "codex", "api") is Loaded.NEVER
    write(rule, "Changed.\n")
    assert {loads(world, agent, "api") for agent in AGENTS} == {Loaded.NEVER}


def test_the_block_goes_first_in_a_file_that_codex_would_cut(world):
    page = write(world.project / "AGENTS.md", own := "Filler. " * 4090 + "\n")
    rule = write_rule(world.project, "a")
    sync(world)
    assert loads(world, "codex") is Loaded.AT_START
    rule.unlink()
    sync(world)
    assert page.read_text(encoding="utf-8") == own


@pytest.mark.real_agent
def test_a_rule_past_what_codex_reads_fails_the_check_and_the_important_one_arrives(world):
    write_rule(world.project, "a", "Filler. " * 4090 + "The end.")
    write_rule(world.project, "z", "Never log tokens.", priority="high")
    assert "reads only 32,768 bytes" in sync(world, status=1)
    assert (loads(world, "codex"), loads(world, "codex", name="z")) == (Loaded.NEVER, Loaded.AT_START)
    text = converse(world, "codex", steps())[0].text
    assert ("The end." in text, "Never log tokens." in text) == (False, True)
