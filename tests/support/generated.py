"""Seeded random skills: well-formed libraries, and frontmatter with several oddities at once."""

import json

from support.odd_skills import DESCRIPTIONS, EXTRA_FIELDS
from support.world import skill_text, write, write_skill

WORDS = "build check deploy draft format lint merge notes plan query review schema ship test trace".split()  # noqa: SIM905
FOREIGN = [
    "Größe",
    "café",
    "設定",
    "배포",
    "🚀",
    "👩‍💻",
    "ทดสอบ",
    "مراجعة",
    "<b>",
    "R&D",
    '"so"',
    "it's",
    "e\u0301",
]
PUNCTUATION = [*":#-'\"[]{}*&!|>%@`,?\\", ": ", " #", " - ", "---", "\t", "\n  ", "  "]


def write_library(rng, roots, count, words=(3, 90)):
    """Writes `count` valid skills with distinct names, spread over `roots`, and returns the names."""
    names = [f"{'-'.join(rng.choices(WORDS, k=rng.randint(1, 3)))}-{index}" for index in range(count)]
    for name in names:
        text = " ".join(
            rng.choice(FOREIGN if rng.random() < 0.08 else WORDS) for _ in range(rng.randint(*words))
        )
        write_skill(rng.choice(roots) / name, json.dumps(text, ensure_ascii=False))
    return names


def mistyped_skill(rng, name):
    if rng.random() < 0.3:
        description = rng.choice([text for text in DESCRIPTIONS.values() if len(text) < 100])
    else:
        parts = (
            rng.choice(PUNCTUATION) if rng.random() < 0.25 else rng.choice(WORDS) + " " for _ in range(6)
        )
        description = "".join(parts).rstrip()
    extra = "".join(line + "\n" for line in rng.sample(list(EXTRA_FIELDS.values()), rng.choice((0, 0, 1, 2))))
    text = skill_text(name, description, extra)
    return text.replace("\n", "\r\n") if rng.random() < 0.15 else text


def write_mistyped_skills(rng, root, count):
    for index in range(count):
        write(root / f"typed-{index}/SKILL.md", mistyped_skill(rng, f"typed-{index}"))
