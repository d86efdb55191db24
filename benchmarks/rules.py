"""Measures what seven scoped rules of 5 KB and two short always-on ones add to each agent's first request.

    python benchmarks/rules.py .agent-programs/node_modules/.bin

The argument is the folder with the agents' programs. The peer, rulesync@17.0.0, must be on PATH.
The agents run in a throwaway home, against a stand-in for the model.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import SKILLYARD, required

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.live.launch import request_text
from skillyard.agents.registry import AGENTS

SCOPED = {
    "api": "src/api/**/*.ts",
    "database": "db/**/*.sql",
    "docs": "docs/**/*.md",
    "frontend": "src/web/**/*.tsx",
    "python": "**/*.py",
    "terraform": "infra/**/*.tf",
    "testing": "**/*.test.ts",
}
ALWAYS = {"commits": "Write commit subjects in the imperative.", "tokens": "Never log tokens or passwords."}
TARGETS = "claudecode,copilot,opencode,codexcli"  # it writes no rules for Gemini CLI, and wants Codex last


def scoped_text(name: str) -> str:
    lines = (
        f"- Convention {number} for {name}: keep it small, named plainly, and tested." for number in range(75)
    )
    return "\n".join(lines)[:5000] + f"\nThat is all for {name}.\n"


def write(file: Path, fields: dict[str, object], text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    file.write_text(f"---\n{head}---\n{text}" if head else text, encoding="utf-8")


def with_skillyard(project: Path) -> list[str]:
    for name, pattern in SCOPED.items():
        fields: dict[str, object] = {"title": f"{name.title()} conventions", "paths": [pattern]}
        write(project / f".agents/rules/{name}.md", fields, scoped_text(name))
    for name, text in ALWAYS.items():
        write(project / f".agents/rules/{name}.md", {}, f"{text}\n")
    return [SKILLYARD, "sync"]


def with_rulesync(project: Path) -> list[str]:
    for name, pattern in SCOPED.items():
        fields = {"targets": ["*"], "description": f"{name.title()} conventions", "globs": [pattern]}
        write(project / f".rulesync/rules/{name}.md", dict(fields), scoped_text(name))
    for name, text in ALWAYS.items():
        write(
            project / f".rulesync/rules/{name}.md", {"root": name == "commits", "targets": ["*"]}, f"{text}\n"
        )
    program = required("rulesync", "npm install --global rulesync@17.0.0")
    return [
        program,
        "generate",
        "--targets",
        TARGETS,
        "--features",
        "rules",
    ]


def requests(top: Path, programs: Path) -> dict[str, str]:
    env = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    environment = AgentEnvironment(top / "project", top / "home", env)
    return {one.title: request_text(one, programs / one.program, environment) for one in AGENTS.values()}


def main() -> None:
    programs, before = Path(sys.argv[1]).resolve(), {}
    for tool in None, with_skillyard, with_rulesync:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            top = Path(scratch).resolve()
            (top / "home").mkdir()
            env = {"HOME": str(top / "home"), "PATH": os.environ["PATH"]}
            subprocess.run(["git", "init", "--quiet", top / "project"], env=env, check=True)
            if not tool:
                before = requests(top, programs)
                continue
            subprocess.run(
                tool(top / "project"), cwd=top / "project", env=env, check=True, stdout=subprocess.DEVNULL
            )
            print(tool.__name__.removeprefix("with_"))
            for title, text in requests(top, programs).items():
                copies = [text.count(rule) for rule in ALWAYS.values()]
                whole = sum(f"That is all for {name}." in text for name in SCOPED)
                pointed = sum(f"/{name}.md" in text or f"/{name}.instr" in text for name in SCOPED)
                print(
                    f"  {title:12} {len(text) - len(before[title]):+7,} characters; "
                    f"always-on copies {copies}; scoped rules sent whole {whole}, named {pointed}"
                )


if __name__ == "__main__":
    main()
