"""Measures the ranking, the offers and the index.

Usage: python benchmarks/routing.py DATA [--held-out | --own-prompts]

DATA holds pool.jsonl.gz (skills) and queries.jsonl.gz (prompts, labelled by the skills' authors).
--held-out also chooses the settings anew without each repository, and scores them on that one.
--own-prompts measures only what indexing a skill's should-fire prompts gains on its other prompts.
"""

import itertools
import sys
import tempfile
import time
import zlib
from pathlib import Path
from statistics import mean
from unittest import mock

from measuring import machine, measure
from routing_data import rows, terms_of

from skillyard.search import background, builder, ranking, words
from skillyard.search.freshness import Watch
from skillyard.search.ranking import Document, InMemoryIndex

PLAIN_BM25F = {"_PHRASE_WORTH": 0, "_NAME_BONUS": 0, "_RARITY_POWER": 1}
GRID = {"_PHRASE_WORTH": (0, 1, 1.75, 2.5), "_NAME_BONUS": (0, 0.25), "_RARITY_POWER": (0.75, 1)}
THRESHOLDS = (0.9, 1.0, 1.1, 1.2, 1.3)
FIRING_AIMED_AT = 0.025
READER = """import sys
from skillyard.search import index
from skillyard.search import markers
markers.find(sys.argv[2]) or index.Index.open(sys.argv[1]).offer(sys.argv[2])"""


def document(skill: dict) -> Document:
    return Document(
        skill["id"], skill["name"], skill["description"], skill["body"], prompts=skill.get("prompts", "")
    )


def ranks(index: InMemoryIndex, queries: list[dict]) -> list[tuple[str, float]]:
    """Each query's repository, and the rank of its first right skill."""
    found = []
    for query in queries:
        right = (n for n, match in enumerate(index.search(query["prompt"]), 1) if match.key in query["gold"])
        found.append((query["source_repo"], next(right, float("inf"))))
    return found


def report_ranks(label: str, found: list[tuple[str, float]]) -> None:
    hit, recall = (100 * mean(rank <= cut for _, rank in found) for cut in (1, 5))
    print(f"{label:38} Hit@1 {hit:5.1f}  Recall@5 {recall:5.1f}")


def libraries(pool: list[dict], repos: list[str]) -> dict[str, InMemoryIndex]:
    """Each repository alone, with word frequencies that know nothing of it, as a user's library would be."""
    terms = [(skill["repo"], terms_of(skill)) for skill in pool]
    return {
        repo: InMemoryIndex(
            (document(skill) for skill in pool if skill["repo"] == repo),
            background.Background(background.table([found for other, found in terms if other != repo])),
        )
        for repo in repos
    }


def offers(index: InMemoryIndex, repo: str, queries: list[dict]) -> tuple[list[bool], list[bool]]:
    """Whether each of its own prompts got a right offer, and whether each of the others got any."""
    right, fired = [], []
    for query in queries:
        keys = [match.key for match in index.offer(query["prompt"])]
        if query["source_repo"] == repo:
            right.append(any(key in query["gold"] for key in keys))
        else:
            fired.append(bool(keys))
    return right, fired


def rates(results: list[tuple[list[bool], list[bool]]]) -> list[float]:
    return [mean(itertools.chain(*column)) for column in zip(*results, strict=True)]


def report_offers(label: str, results: list[tuple[list[bool], list[bool]]]) -> None:
    right, fired = rates(results)
    print(f"{label:38} right offer {right:6.1%}  fires on others' prompts {fired:5.1%}")


def held_out(whole: InMemoryIndex, shelves: dict[str, InMemoryIndex], queries: list[dict]) -> None:
    trials = []
    for values in itertools.product(*GRID.values()):
        with mock.patch.multiple(ranking, **dict(zip(GRID, values, strict=True))):
            trials.append(ranks(whole, queries))
    by_threshold = []
    for threshold in THRESHOLDS:
        with mock.patch.object(ranking, "THRESHOLD", threshold):
            by_threshold.append({repo: offers(index, repo, queries) for repo, index in shelves.items()})
    found, results = [], []
    for repo in shelves:
        best = max(trials, key=lambda trial: sum(1 / rank for other, rank in trial if other != repo))
        found += [pair for pair in best if pair[0] == repo]
        quiet = (
            t for t in by_threshold if rates([t[other] for other in t if other != repo])[1] <= FIRING_AIMED_AT
        )
        results.append(next(quiet, by_threshold[-1])[repo])
    report_ranks("held out", found)
    report_offers("held out", results)


def own_prompts(pool: list[dict], queries: list[dict]) -> None:
    """Half of the prompts are indexed and the others scored, then the reverse. Equal ones stay together."""
    halves: tuple[list[dict], list[dict]] = [], []
    for query in queries:
        halves[zlib.crc32(" ".join(words.terms(query["prompt"])).encode()) % 2].append(query)
    repos = sorted({query["source_repo"] for query in queries})
    for label, folds in ("without", [([], queries)]), ("with", [halves, halves[::-1]]):
        found, results = [], []
        for indexed, scored in folds:
            taught = [
                skill | {"prompts": "\n".join(q["prompt"] for q in indexed if skill["id"] in q["gold"])}
                for skill in pool
            ]
            found += ranks(InMemoryIndex(map(document, taught)), scored)
            results += [offers(index, repo, scored) for repo, index in libraries(taught, repos).items()]
        report_ranks(f"{label} the skills' other prompts", found)
        report_offers(f"{label} the skills' other prompts", results)


def seconds(top: Path, program: str, *arguments: str | Path) -> str:
    cost = measure([sys.executable, "-c", program, *arguments], top, top, runs=15, statuses=[0])
    return f"{cost.cpu:7.3f} s CPU"


def speed(pool: list[dict], prompt: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        print(f"{'python -c pass':38} {seconds(top, 'pass')}")
        for count in (200, 2000):
            watch, path = Watch(), top / f"{count}.sqlite"
            for number in range(count):
                (top / f"{count}/{number}").mkdir(parents=True)
                (top / f"{count}/{number}/SKILL.md").touch()
            for file in top.glob(f"{count}/*/SKILL.md"):
                watch.folder(file.parent)
                watch.file(file)
            documents = [document(skill) for skill in pool[:count]]
            for label in ("build", "update one"):
                documents[0].body += " more"
                start = time.process_time()
                builder.update(path, documents, watch).close()
                print(f"{f'{count} skills: {label}':38} {time.process_time() - start:7.3f} s CPU")
            cost = seconds(top, READER, path, prompt)
            print(f"{f'{count} skills: check and offer':38} {cost}, index {path.stat().st_size / 1e6:.0f} MB")


def main(data: Path, options: list[str]) -> None:
    pool = rows(data, "pool")
    queries = [query for query in rows(data, "queries") if query["kind"] in ("eval", "trigger")]
    print(f"{len(queries)} prompts, {len(pool)} skills; {machine()}")
    if "--own-prompts" in options:
        own_prompts(pool, queries)
        return
    speed(pool, sorted((query["prompt"] for query in queries), key=len)[len(queries) // 2])
    whole = InMemoryIndex(map(document, pool))
    with mock.patch.multiple(ranking, **PLAIN_BM25F):
        report_ranks("plain BM25F", ranks(whole, queries))
    report_ranks("Skillyard", ranks(whole, queries))
    shelves = libraries(pool, sorted({query["source_repo"] for query in queries}))
    results = {repo: offers(index, repo, queries) for repo, index in shelves.items()}
    for repo, result in results.items():
        report_offers(f"  {repo}", [result])
    report_offers("each repository as the library", list(results.values()))
    right = mean(any(m.key in query["gold"] for m in whole.offer(query["prompt"])) for query in queries)
    print(f"{'the whole pool as the library':38} right offer {right:6.1%}")
    if "--held-out" in options:
        held_out(whole, shelves, queries)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else sys.exit(__doc__), sys.argv[2:])
