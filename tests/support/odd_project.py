"""A project with a skill in every awkward place, for tests that compare commands."""

import subprocess

from support.cli import run
from support.world import link, skill_text, write, write_skill

DECOMPOSED, COMPOSED = "pru\u0308fen", "pr\u00fcfen"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def build(world):
    project, skills = world.project, world.project / ".agents/skills"

    def skill(folder, **options):
        write_skill(folder, f"Handles {folder.name} work. Use when asked for {folder.name}.", **options)

    skill(project / "catalog/installed")
    write(project / "skillyard.toml", 'exclude = ["catalog"]\n')
    assert run(project, "add", "./catalog", "--all").status == 0

    skill(skills / "plain")
    skill(skills / "group/grouped")
    skill(skills / "folder-name", name="field-name")
    skill(skills / DECOMPOSED, name=COMPOSED)
    skill(skills / "mine")
    skill(project / ".claude/skills/claude-only")
    skill(project / "api/.agents/skills/nested")
    skill(project / "docs/examples/loose")
    skill(project / "build/skills/built")
    skill(world.top / "elsewhere/outside")
    link(skills / "outside", world.top / "elsewhere/outside")
    write(skills / "latin/SKILL.md", skill_text("latin", "Handles caf\xe9 work.").encode("latin-1"))
    skill(world.home / ".agents/skills/personal")

    write(project / ".agents/rules/brief.md", "Be brief.\n")
    write(project / ".agents/rules/me.local.md", "Call me Captain.\n")
    write(project / "api/.agents/rules/typed.md", '---\npaths: ["*.py"]\n---\nAnnotate every function.\n')
    write(project / ".agents/memories/prices.md", "# Prices\n\nPrices are whole cents.\n")
    write(project / "api/orders.py", "")
    write(project / ".gitignore", "*.local.md\n/build/\n/.agents/skills/mine/\n")
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", "Start")
