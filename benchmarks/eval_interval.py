"""How often `eval`'s interval holds the true difference: python benchmarks/eval_interval.py [TRIALS]"""

import random
import sys
from statistics import fmean

from skillyard.evals.statistics import difference

# Each gives a new case's chances of passing with and without the skill, and has a true mean difference.
WORLDS = {
    "no effect": (lambda luck: (0.5, 0.5), 0),
    "gain": (lambda luck: (0.8, 0.4), 0.4),
    "near 1": (lambda luck: (0.98, 0.9), 0.08),
    "0 to 1": (lambda luck: (0.97, 0.03), 0.94),
    "uneven": (lambda luck: ((1 + luck) / 2, luck), 0.25),
    "all or none": (lambda luck: (1, luck >= 0.3), 0.3),
}
SIZES = [(1, 10), (2, 3), (3, 3), (5, 1), (5, 3), (10, 3), (20, 1), (20, 3)]


def coverage(world, cases, runs, trials, interval=difference):
    chances, truth = WORLDS[world]
    draw, held = random.Random(f"{world} {cases} {runs}").random, 0
    for _ in range(trials):
        suite = [chances(draw()) for _ in range(cases)]
        found = interval([[[float(draw() < p) for _ in range(runs)] for p in case] for case in suite])
        # A few cases say nothing of cases unlike them, so there the truth is that of the suite itself.
        held += found.low <= (truth if cases >= 10 else fmean(a - b for a, b in suite)) <= found.high
    return held / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    table = {size: [coverage(world, *size, trials) for world in WORLDS] for size in SIZES}
    print("cases x runs", *(f"{world:>11}" for world in WORLDS))
    for (cases, runs), row in table.items():
        print(f"{cases:5} x {runs:<4}", *(f"{share:11.1%}" for share in row))
    print(f"mean {fmean(share for row in table.values() for share in row):.1%}")
