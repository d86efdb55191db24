import pytest

from skillyard.checks.lint.linter import lint
from support.cli import run
from support.world import write, write_skill


def rules(path, advice=False):
    return [finding.rule for finding in lint([path], advice=advice).findings]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('interface:\n  icon_small: ./assets/a.svg\n  brand_color: "#1A73E8"\n', None),
        ("interface:\ndependencies:\n  tools:\n  - {type: mcp, value: docs}\n", None),
        ("interface:\n  brand_color: #1A73E8\n", "not a colour"),
        ("interface:\n  icon_small: ./assets/b.svg\n", "does not exist"),
        ("interface:\n  icon_large: SKILL.md\n", "outside `assets/`"),
        (f"interface:\n  display_name: {'n' * 65}\n", "65 characters"),
        ("interface:\n  default_prompt: [a]\n", "not text"),
        ("interface:\n  displayName: A\n", "write `display_name`"),
        ("display_name: A\n", "not inside `interface`"),
        ("dependencies:\n  tools:\n  - type: mcp\n", "lacks `value`"),
        ("dependencies:\n  tools: docs\n", "not a list"),
    ],
)
def test_openai_yaml(tmp_path, text, cause):
    write_skill(tmp_path / "notes")
    write(tmp_path / "notes/assets/a.svg", "<svg/>")
    write(tmp_path / "notes/agents/openai.yaml", text)
    findings = lint([tmp_path]).findings
    assert [cause in f"{one.message} {one.fix}" for one in findings] == ([True] if cause else [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Run `scripts/go.sh`, then read `references/style.md`.", ["missing-file"]),
        ("Run `python3 scripts/gone.py --all`.", ["missing-file"]),
        ('```sh\nsh "${CLAUDE_SKILL_DIR}/bin/gone.sh"\n```', ["missing-file"]),
        ("Run {baseDir}/scripts/go.sh. Create `scripts/new.sh`. See `assets/app.css`.", []),
        ("Read `references/<topic>.md` or `scripts/*.py`.", []),
        ("[TODO: Say what to do.]", ["unfilled-template"]),
        ("Mark gaps as `[TODO: what is missing]`. Put in <the name of the customer>.", []),
    ],
)
def test_what_is_yet_to_be_supplied(tmp_path, body, expected):
    write_skill(tmp_path / "notes", body=body)
    write(tmp_path / "notes/scripts/go.sh", "true\n")
    assert rules(tmp_path) == expected


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Use when editing code, on every task. Sets the house style.", ["really-a-rule"]),
        ("Use when drafting release notes. Also resizes product photos for the shop.", ["two-skills"]),
        ("Use when drafting release notes. Also translates release notes into German.", []),
    ],
)
def test_advice_on_scope(tmp_path, description, expected):
    write_skill(tmp_path / "notes", description, body="Follow these steps with care. " * 10)
    assert rules(tmp_path, advice=True) == expected


def test_a_file_of_the_skill_next_door_is_not_missing(tmp_path):
    write_skill(tmp_path / "notes", body="Read `references/a.md`, `references/x/b.md` and `references/b.md`.")
    write(tmp_path / "style/references/a.md", "A\n")
    write(tmp_path / "style/references/x/b.md", "B\n")
    assert [found.message for found in lint([tmp_path]).findings] == ["the skill has no `references/b.md`"]


def test_an_openai_yaml_of_no_skill_does_not_stop_the_hook(world):
    stray = write(world.project / "plugins/kit/agents/openai.yaml", "interface: {}\n")
    broken = write_skill(world.project / "skills/notes", "Use when: tagging")
    assert run(world.project, "lint", stray).status == 0
    assert run(world.project, "lint", stray, broken).status == 1


def test_manifests_that_disagree(tmp_path):
    write(tmp_path / ".claude-plugin/plugin.json", {"name": "kit", "version": "1.1.0"})
    write(tmp_path / ".codex-plugin/plugin.json", {"name": "kit", "version": "1.1.0"})
    assert rules(tmp_path) == []
    write(tmp_path / "gemini-extension.json", {"name": "kit", "version": "1.0.0"})
    entry = {"name": "kit", "source": "./", "version": "0.9.0"}
    write(
        tmp_path / ".claude-plugin/marketplace.json",
        {"name": "m", "owner": {"name": "A"}, "plugins": [entry]},
    )
    found = [(one.rule, one.place.path.name) for one in lint([tmp_path]).findings]
    assert found == [
        ("manifest-mismatch", "marketplace.json"),
        ("manifest-mismatch", "gemini-extension.json"),
    ]


def test_a_file_beside_or_above_the_skill_is_not_missing(tmp_path):
    paths = [
        "references/a/beside.md",
        "references/above.md",
        "references/beside.md",
        "references/b/beside.md",
    ]
    write_skill(tmp_path / "skills/notes", body="".join(f"Read `{path}`.\n" for path in paths))
    write(tmp_path / "skills/other/references/a/beside.md", "")
    write(tmp_path / "references/above.md", "")
    findings = lint([tmp_path / "skills/notes"]).findings
    assert [one.place.excerpt.marked for one in findings] == paths[2:]
    assert findings[1].place.line == findings[0].place.line + 1


def test_findings_do_not_depend_on_how_many_skills_are_held_at_once(tmp_path, monkeypatch):
    for name in "abc":
        write_skill(tmp_path / name, body=f"See [this]({name}.md).")
    write(tmp_path / "b/SKILL.md", "---\nname: " + "[" * 100 + "\n---\n")
    together = lint([tmp_path]).findings
    assert [one.rule for one in together if one.rule != "overlap"] == [
        "broken-link",
        "unreadable",
        "broken-link",
    ]
    monkeypatch.setattr("skillyard.checks.lint.linter._BATCH_BYTES", 0)
    assert lint([tmp_path]).findings == together
