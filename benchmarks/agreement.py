"""usage: python benchmarks/agreement.py CORPUS

Has `doctor --live` compare the prediction for every skill in CORPUS with the agents on PATH: once with
default settings, and once with the largest budgets that the agents allow.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from check import add_skill
from measuring import SKILLYARD

LIFTED = dict.fromkeys(("SKILL_CHAR_BUDGET", "SLASH_COMMAND_TOOL_CHAR_BUDGET"), "900000")
CODEX_LIFTED = "model_context_window = 872000\nfeatures.omit_skill_descriptions = false\n"


def compare(files: list[Path], lifted: bool) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "project")
        (home / ".codex").mkdir(parents=True)
        (home / ".codex/config.toml").write_text(CODEX_LIFTED if lifted else "", encoding="utf-8")
        subprocess.run(["git", "init", "--quiet", project], check=True)
        for index, file in enumerate(files):
            add_skill(project, file.parent, index)
        env = {"HOME": str(home), "PATH": os.environ["PATH"], "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        command = [SKILLYARD, "doctor", "--live"]
        return subprocess.run(command, cwd=project, env=env | (LIFTED if lifted else {})).returncode


if __name__ == "__main__":
    skills = sorted(Path(sys.argv[1]).rglob("SKILL.md")) if len(sys.argv) == 2 else sys.exit(__doc__)
    sys.exit(max([compare(skills, lifted=False), compare(skills, lifted=True)]))
