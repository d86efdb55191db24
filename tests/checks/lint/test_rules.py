import os

import pytest

from skillyard.agents.registry import AGENTS
from skillyard.checks.lint.linter import lint
from skillyard.checks.lint.registry import RULES
from skillyard.errors import UnusableInput
from support.odd_skills import RESAVED
from support.world import REPOSITORY, link, skill_text, write, write_skill

LONG_ENOUGH = "Follow these steps with care. " * 10


def found(path, *agent_ids, advice=False):
    findings = lint([path], [AGENTS[agent_id] for agent_id in agent_ids], advice).findings
    return [(finding.severity, finding.rule, *finding.agents) for finding in findings]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (skill_text("notes"), []),
        (RESAVED["crlf"](skill_text("notes")), []),
        (skill_text("notes", ">\n  Two\n  lines", "argument-hint: <tag>\ncontext: fork\n"), []),
        (RESAVED["bom"](skill_text("notes")), [("error", "encoding", "codex")]),
        (skill_text("notes", "Use when: tagging"), [("error", "unquoted-text", "copilot")]),
        (skill_text("notes", "One --- two"), [("error", "inner-dashes", "claude-code")]),
        (skill_text("notes", "Tells #general"), [("error", "unquoted-text", *AGENTS)]),
        (skill_text("notes", "n" * 1025), [("error", "rejected", "copilot")]),
        (skill_text("notes", extra="metadata: x\n"), [("error", "rejected", "codex")]),
        ("---\ndescription: Ships.\n---\n", [("error", "missing-field", "gemini", "opencode")]),
        (
            "\ufeff" + skill_text("notes", "Use when: tagging"),
            [("error", "encoding", "codex", "opencode"), ("error", "unquoted-text", "copilot", "opencode")],
        ),
        (skill_text("notes", '"Follows plan B:\\nit ships"'), []),
        (skill_text("notes", "Ships.  #TODO"), []),
        (skill_text("notes", extra="paths:\n- a\n\n# Ours\n- b\n"), []),
        (skill_text("notes").encode("utf-16-le"), [("error", "encoding", *AGENTS)]),
        ("\u200b" + skill_text("notes"), [("error", "frontmatter", *AGENTS)]),
        (skill_text("notes", extra="".join(f"k{n}: x\n" for n in range(500))), [("error", "unreadable")]),
        (
            skill_text("notes", extra="metadata:\n  n: |\n    a: b: c\n  by: @me\n"),
            [("error", "unquoted-text", "claude-code", "copilot", "opencode")],
        ),
        (
            skill_text("notes", extra="metadata:\n  disable-model-invocation: 'true'\n"),
            [("warning", "unsupported-switch")],
        ),
        (skill_text("Notes"), [("warning", "name-format"), ("warning", "name-mismatch")]),
        (skill_text("notes", extra="version: 2\n"), [("warning", "unknown-field")]),
        (skill_text("notes", extra="when-to-use: always\n"), [("warning", "misspelt-key")]),
        (skill_text("notes", extra="metadata: {version: 2}\n"), [("warning", "field-type")]),
        (skill_text("notes", extra=f"compatibility: {'c' * 501}\n"), [("warning", "field-length")]),
        (skill_text("notes", "Sets the # of retries"), [("warning", "cut-by-comment")]),
        (
            skill_text("notes", extra="disable-model-invocation: true\n"),
            [("warning", "unsupported-switch", "codex", "gemini", "opencode")],
        ),
        (skill_text("notes", body="line\n" * 500), []),
        (skill_text("notes", body="line\n" * 501), [("warning", "long-body")]),
        (skill_text("notes", body="word " * 4100), [("warning", "long-body")]),
        (skill_text("notes", body="[a](gone.md) [b](SKILL.md)"), [("warning", "broken-link")]),
        (skill_text("notes", body="[a](../notes/SKILL.md) [b](..)"), [("warning", "outside-link")]),
    ],
    ids=lambda value: "-".join(item[1] for item in value) if isinstance(value, list) else "",
)
def test_findings(tmp_path, content, expected):
    write(tmp_path / "notes/SKILL.md", content)
    assert found(tmp_path) == expected


def test_a_fault_is_no_error_where_the_chosen_agents_cope(tmp_path):
    write_skill(tmp_path / "colon", "Use when: tagging")
    write_skill(tmp_path / "long", "n" * 1025)
    assert found(tmp_path, "gemini") == [("warning", "unquoted-text"), ("warning", "field-length")]


def test_a_lost_safety_switch_is_named(tmp_path):
    write_skill(tmp_path / "deploy", '"Deploys" it', "disable-model-invocation: true\n")
    [finding] = lint([tmp_path], [AGENTS["claude-code"]]).findings
    assert "In Claude Code the model can start this manual-only skill" in finding.message
    assert (finding.place.line, finding.place.column, finding.fixable) == (3, 14, True)


@pytest.mark.parametrize(
    ("fault", "cause"), [("interface: [oops\n", "YAML"), ("interface: text\n", "`interface`")]
)
def test_any_fault_in_openai_yaml_that_opens_its_switch_is_an_error(tmp_path, fault, cause):
    write_skill(tmp_path / "deploy")
    sidecar = write(
        tmp_path / "deploy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n" + fault
    )
    [finding] = lint([tmp_path], [AGENTS["codex"]]).findings
    assert (finding.severity, finding.place.path) == ("error", sidecar)
    assert cause in finding.message


def test_advice_is_opt_in(tmp_path):
    write_skill(tmp_path / "a/my-helper", "Use when tagging.", body=LONG_ENOUGH)
    write_skill(tmp_path / "b/notes", "Drafts notes.", body=LONG_ENOUGH)
    write_skill(tmp_path / "c/tags", "Drafts tags. " * 8 + "Use when tagging.", body=LONG_ENOUGH)
    write_skill(tmp_path / "d/tabs", "Use when editing.", body="Indent with tabs.")

    assert found(tmp_path) == []
    rules = [rule for _, rule in found(tmp_path, advice=True)]
    assert rules == ["vague-name", "no-trigger", "late-trigger", "tiny-body"]
    assert ("advice", "late-trigger") not in found(tmp_path, "gemini", advice=True)


def test_links_and_equal_copies_are_one_skill_but_namesakes_are_two(tmp_path):
    write_skill(tmp_path / ".agents/skills/notes")
    link(tmp_path / ".claude/skills/notes", tmp_path / ".agents/skills/notes")
    write_skill(tmp_path / ".gemini/skills/notes")
    assert found(tmp_path) == []

    write_skill(tmp_path / ".github/skills/notes", "Another text.")
    assert found(tmp_path) == [("warning", "duplicate-name")]


def test_file_names(tmp_path):
    write(tmp_path / "a/skill.md", skill_text("a"))
    write(tmp_path / "docs/skills.md", "# All about skills\n")
    link(tmp_path / "linked/SKILL.md", write(tmp_path / "shared.md", skill_text("linked")))
    assert found(tmp_path) == [("error", "file-name", *AGENTS), ("error", "rejected", "codex")]


def test_a_skill_pasted_with_its_code_block(tmp_path):
    write(tmp_path / "notes/SKILL.md", f"```markdown\n{skill_text('notes')}```\n")
    [finding] = lint([tmp_path]).findings
    assert finding.message.startswith("the frontmatter is inside a code block")


def test_any_file_stands_for_its_skill(tmp_path):
    write_skill(tmp_path / "notes", "Use when: tagging")
    page = write(tmp_path / "notes/references/skills.md", "# Related skills\n")
    assert found(page) == [("error", "unquoted-text", "copilot")]


def test_a_worktree_is_checked_only_when_named(tmp_path):
    write_skill(tmp_path / ".claude/skills/notes")
    worktree = tmp_path / ".claude/worktrees/draft"
    write(worktree / ".git", f"gitdir: {tmp_path.as_posix()}/.git/worktrees/draft\n")
    write_skill(worktree / ".claude/skills/notes", "Use when: tagging")
    assert found(tmp_path) == []
    assert found(worktree) == [("error", "unquoted-text", "copilot")]


def test_files_where_a_skills_folder_belongs(tmp_path):
    write_skill(tmp_path / ".agents/skills/notes")
    write(tmp_path / ".claude/skills/README.md", "# Our skills\n")
    write(tmp_path / ".claude/skills/loose.md", skill_text("loose"))
    write(tmp_path / ".claude/skills/notes", "../../.agents/skills/notes")
    assert found(tmp_path) == [("error", "file-name"), ("warning", "bad-symlink")]


def test_an_openai_yaml_that_cannot_be_read_is_not_passed(tmp_path):
    write_skill(tmp_path / "notes")
    write(tmp_path / "notes/agents/openai.yaml", "#" * 9_000_000)
    assert found(tmp_path) == [("error", "unreadable")]


def test_a_locked_folder_is_an_error_only_among_skills(world):
    write_skill(world.project / "skills/notes")
    locked = [world.project / "database", world.project / "skills/secret"]
    for folder in locked:
        folder.mkdir(mode=0)
    if os.access(locked[0], os.R_OK):
        pytest.skip("this user can read any folder")
    assert found(world.project) == [("warning", "unreadable"), ("error", "unreadable")]


def test_bad_input_names_its_cause_and_hides_nothing(tmp_path):
    root = tmp_path / "skills"
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99))
    write_skill(root / "bomb", extra=bomb)
    write(root / "code-page/SKILL.md", skill_text("code-page", "Prüft").encode("cp1252"))
    link(root / "dangling/SKILL.md", root / "gone")
    write_skill(root / "huge", body="x" * 9_000_000)
    link(root / "loop", root)
    (root / "pipe").mkdir()
    os.mkfifo(root / "pipe/SKILL.md")
    link(root / "self", root / "self")
    write_skill(root / "typo", "Use when: tagging")

    messages = [finding.message for finding in lint([tmp_path]).findings]

    causes = [
        "aliases expand",
        "Windows-1252",
        "leads nowhere",
        "8 MiB",
        "loops back",
        "regular",
        "loop",
        "quoting",
    ]
    assert [cause for cause, message in zip(causes, messages, strict=True) if cause not in message] == []


def test_settings(tmp_path):
    write_skill(tmp_path / "bom", extra="version: 2\n").write_bytes(
        b"\xef\xbb\xbf" + skill_text("bom").encode()
    )
    write_skill(tmp_path / "fixtures/broken", "a: b")
    write_skill(tmp_path / "renamed", name="other", extra="version: 2\n")
    write(
        tmp_path / "skillyard.toml",
        '\ufeffagents = ["claude-code", "copilot"]\r\nexclude = ["fixtures"]\r\n'
        '[lint.rules]\r\nunknown-field = "off"\r\nname-mismatch = "error"\r\n',
    )
    assert found(tmp_path) == [("error", "name-mismatch")]
    assert found(tmp_path / "fixtures/broken/SKILL.md") == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("agents = [", "end of document"),
        ('agent = ["codex"]', "unknown field `agent`"),
        ('agents = ["claude"]', "unknown agent `claude`"),
        ('lint.rules.long-body = "loud"', "'loud'"),
        ('lint.rules.long-bdy = "off"', "no rule `long-bdy`"),
        ('agents = ["codex"]'.encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, cause):
    write_skill(tmp_path / "notes")
    write(tmp_path / "skillyard.toml", settings)
    with pytest.raises(UnusableInput, match=cause):
        lint([tmp_path])


def test_the_manual_describes_every_rule():
    manual = (REPOSITORY / "docs/lint.md").read_text(encoding="utf-8")
    rows = [f"| `{rule.id}` | {rule.severity} | {rule.summary} |" for rule in RULES.values()]
    assert [row for row in rows if row not in manual] == []
