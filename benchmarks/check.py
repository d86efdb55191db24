"""usage: python benchmarks/check.py CORPUS

Times `lint` beside agnix, and `doctor` on growing libraries. CORPUS is a folder that holds real skills.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import SKILLYARD, machine, measure, median, required, sample_skills


def copy_skill_files(corpus: Path, target: Path) -> int:
    files = list(corpus.rglob("SKILL.md"))
    for file in files:
        copy = target / file.relative_to(corpus)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return len(files)


def make_project(corpus: Path, project: Path, count: int) -> None:
    """Real SKILL.md files under distinct names, where all five agents find them."""
    originals = sample_skills(corpus, min(count, 1000))
    (project / ".git").mkdir(parents=True)
    for index in range(count):
        add_skill(project, originals[index % len(originals)], index)


def add_skill(project: Path, original: Path, index: int) -> None:
    name = f"{original.name[:50]}-{index}"
    text = re.sub(rb"(?m)^name:.*$", f"name: {name}".encode(), (original / "SKILL.md").read_bytes(), count=1)
    (project / ".agents/skills" / name).mkdir(parents=True)
    (project / ".agents/skills" / name / "SKILL.md").write_bytes(text)
    (project / ".claude/skills").mkdir(parents=True, exist_ok=True)
    (project / ".claude/skills" / name).symlink_to(f"../../.agents/skills/{name}")


def main(corpus: Path) -> None:
    agnix = required("agnix", "pip install agnix")
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        home, bare = Path(scratch, "home"), Path(scratch, "bare")
        count = copy_skill_files(corpus, bare)
        commands = [SKILLYARD, "lint"], [agnix, "."]
        # By turns, so that both meet the same noise.
        turns = [[measure(command, bare, home, runs=1) for command in commands] for _ in range(7)]
        ours, peer = map(median, zip(*turns, strict=True))
        print(f"lint, {count} SKILL.md files     {ours}")
        print(f"agnix, the same files         {peer}   ratio of CPU: {ours.cpu / peer.cpu:.2f}")
        print(f"lint, the whole corpus        {measure([SKILLYARD, 'lint'], corpus, home)}")
        one = sample_skills(corpus, 1)[0]
        print(f"a bare Python                 {measure([sys.executable, '-c', ''], one, home, runs=21)}")
        print(f"lint, one skill               {measure([SKILLYARD, 'lint'], one, home, runs=21)}")
        for size in (100, 1000, 10_000):
            project = Path(scratch, f"project-{size}")
            make_project(corpus, project, size)
            for command in ("doctor", "lint"):
                cost = measure(
                    [SKILLYARD, command],
                    project,
                    home,
                    env={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
                    runs=3 if size > 1000 else 7,
                )
                print(f"{f'{command}, {size} skills':30}{cost}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if len(sys.argv) == 2 else sys.exit(__doc__))
