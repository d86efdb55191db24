"""How often `tune` and the gate are wrong, simulated: python benchmarks/tuning_errors.py [TRIALS]"""

import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.simulating import gating, tuning, usual_chance

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
SEEDS = range(1_000_000, 1_000_000 + TRIALS)  # the tests use others


def coin(rng: Random) -> float:
    return 0.5


def redrawn(rng: Random, chances: list[float]) -> list[float]:
    return [usual_chance(rng) for _ in chances]


def mending(count: int) -> dict[str, Callable[..., object]]:
    """The original misses `count` of the ten prompts that should fire it, and a rewrite mends those."""
    numbers = iter(range(20))
    broken = set(Random(count).sample(range(0, 20, 2), count))
    return {
        "chance": lambda rng: 0.05 if next(numbers) in broken else usual_chance(rng),
        "rewritten": lambda rng, chances: [0.95 if n in broken else was for n, was in enumerate(chances)],
    }


print("| tune | Claims a gain | Mean runs |\n|---|---|---|")
for title, settings in {
    "Identical descriptions": dict,
    "Identical, and every run a coin's toss": lambda: {"chance": coin},
    "As good on average, but on other prompts": lambda: {"rewritten": redrawn},
    "A rewrite mends 6 of 10 prompts": lambda: mending(6),
    "A rewrite mends all 10": lambda: mending(10),
}.items():
    ends = [(done.ending == "improved", done.runs) for done in (tuning(seed, **settings()) for seed in SEEDS)]
    print(
        f"| {title} | {fmean(end[0] for end in ends):.1%} | {fmean(end[1] for end in ends):.0f} |", flush=True
    )

print("\n| The gate | Fails | Mean runs |\n|---|---|---|")
for title, options in {
    "No change": {},
    "No change, and every run a coin's toss": {"chance": coin},
    "One broken prompt": {"broken": 1},
}.items():
    decisions = (gating(seed, **options) for seed in SEEDS)
    ends = [(done.verdict == "regressed", sum(len(one.runs) for one in done.rounds)) for done in decisions]
    print(
        f"| {title} | {fmean(end[0] for end in ends):.1%} | {fmean(end[1] for end in ends):.0f} |", flush=True
    )
