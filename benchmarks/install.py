"""Times `add` of 100 real skills for two agents against `npx skills add`, and an idle `sync` of them.

    python benchmarks/install.py CORPUS

CORPUS is a folder with public skills anywhere below it. The peer, skills@1.7.4, needs Node 22.
Nothing needs the network, so on Linux run this inside `unshare -n`.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import SKILLYARD, Cost, machine, measure, median, required, sample_skills

from skillyard.changes.content import Folder, snapshot
from skillyard.checks.audit.gate import judge
from skillyard.planning.renaming import document_of

IDLE = "skillyard sync, idle"
COUNT = 100
AGENTS = ["--agent", "claude-code", "--agent", "codex"]
NO_TELEMETRY = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
WITHOUT_AUDIT = """
from skillyard.cli import main
from skillyard.planning.audit_gate import AuditGate
AuditGate.judge = lambda self, draft: None
main()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    peer = required("skills", "npm install -g skills@1.7.4")
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        repo = make_repo(options.corpus, top / "repo")
        project, home = top / "project", top / "home"

        def start_afresh() -> None:
            for folder in project, home:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
            subprocess.run(["git", "init", "-q", project], check=True)

        def once(label: str, command: list[str]) -> Cost:
            before = None if label == IDLE else start_afresh
            cost = measure(command, project, home, runs=1, before=before, env=NO_TELEMETRY, statuses=[0])
            assert len(list(project.glob(".claude/skills/*/SKILL.md"))) == COUNT, f"{label} left some out"
            return cost

        for kind, source in ("path", str(repo)), ("file:// URL", repo.as_uri()):
            print(f"The repository by its {kind}, with an empty cache")
            add = ["add", source, "--all", *AGENTS]
            commands = {
                "skills add": [peer, "add", source, "--skill", "*", "--yes", *AGENTS],
                "skillyard add, audit left out": [sys.executable, "-c", WITHOUT_AUDIT, *add],
                "skillyard add": [SKILLYARD, *add],
                IDLE: [SKILLYARD, "sync"],
            }
            # By turns, so that all meet the same noise.
            turns = [[once(*item) for item in commands.items()] for _ in range(options.runs)]
            _, without, whole, _ = costs = list(map(median, zip(*turns, strict=True)))
            for label, cost in zip(commands, costs, strict=True):
                print(f"  {label:32}{cost}")
            print(f"  {'the audit':32}{whole.cpu - without.cpu:7.3f} s CPU")
    print(machine())


def make_repo(corpus: Path, repo: Path) -> Path:
    """Takes the skills that both tools install under their folder's name without a question."""
    taken = 0
    for folder in sample_skills(corpus, 2 * COUNT):
        if taken < COUNT and is_ordinary(folder):
            shutil.copytree(folder, repo / "skills" / folder.name)
            taken += 1
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for command in ["init", "-q"], ["add", "-Af"], [*identity, "commit", "-qm", "Add skills"]:
        subprocess.run(["git", "-C", repo, *command], check=True)
    files = [path for path in (repo / "skills").rglob("*") if path.is_file()]
    print(f"{taken} skills, {len(files):,} files, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")
    return repo


def is_ordinary(folder: Path) -> bool:
    content = snapshot(folder)
    assert isinstance(content, Folder)
    document = document_of(content, folder.name)
    is_plain = document and document.field_text("name") == folder.name and not document.mistakes
    return bool(is_plain) and not judge(folder.name, content).blocking


if __name__ == "__main__":
    main()
