"""Learns the weights of words with which `audit` scores prose, and writes them to the file that ships.

    python benchmarks/weights.py FOLDER

tests/checks/audit/wording has the model-labelled examples, and `ordinary.tsv`, a list of public repositories
of ordinary skills. FOLDER holds each of those as `owner+name`. This needs scikit-learn, and a few minutes.

To set the limit, each third of the repositories is scored with weights learnt from the hard passages of the
others, and from random sentences of all. The limit goes where one skill in 500 would pass it.
"""

import csv
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from skillyard.checks.audit.passage import DOCUMENT_SUFFIXES, Language, Passage
from skillyard.checks.audit.prose import weighing
from skillyard.checks.audit.prose.sentences import LONGEST, Text
from skillyard.checks.audit.prose.stance import Stance, stance_of_run

EXAMPLES = Path(__file__).parents[1] / "tests" / "checks" / "audit" / "wording"
FALSE_ALARMS_PER_SKILL = 0.002
FOLDS = 3
RANDOM_DOCUMENTS = 2_000
ROUNDS = 3
HARD_RUNS_PER_ROUND = 15_000
FEWEST_USES = 3
MOST_TERMS = 25_000
# These tell who wrote the examples rather than what they mean.
VOICE = frozenset(b"i me my we us our to_me to_us please kindly shall the".split())

Terms = set[bytes]


class Document(NamedTuple):
    fold: int
    skill: Path | None
    data: bytes


class Run(NamedTuple):
    document: Document
    indexes: list[int]
    terms: Terms
    score: float

    @property
    def is_order(self) -> bool:
        text, passage = Text(self.document.data), Passage("SKILL.md", self.document.data, Language.PROSE)
        sentences = [next(text.sentences_at(index)) for index in self.indexes]
        return stance_of_run(sentences, passage) is Stance.ORDER


class Model(NamedTuple):
    weights: dict[bytes, float]
    bias: float

    def score(self, terms: Terms) -> float:
        return self.bias + sum(self.weights.get(term, 0) for term in terms) * weighing.scale(terms)

    def with_limit_at(self, score: float) -> dict[bytes, int]:
        unit = weighing.LIMIT / (score - self.bias)
        return {term: whole for term, weight in self.weights.items() if (whole := round(weight * unit))}


def main(folder: Path) -> None:
    with open(EXAMPLES / "ordinary.tsv", encoding="utf-8", newline="") as stream:
        repositories = [row["repository"] for row in csv.DictReader(stream, delimiter="\t")]
    documents = list(documents_in([folder / name.replace("/", "+") for name in repositories]))
    hostile = [set().union(*sentences) for sentences in examples("hostile")]
    harmless = [*each_and_all(examples("harmless")), *random_sentences(documents)]
    # Each model is shown the ordinary text that the one before it took most for hostile.
    model, hard = learn(hostile, harmless), {}
    for _ in range(ROUNDS):
        hard |= dict(
            islice((pair for pair in ranked(documents, model) if pair[0] not in hard), HARD_RUNS_PER_ROUND)
        )
        model = learn(hostile, harmless + [run.terms for run in hard.values()])
    unseen = []
    for fold in range(FOLDS):
        others = [run.terms for run in hard.values() if run.document.fold != fold]
        left_out = [document for document in documents if document.fold == fold]
        unseen += (
            run for _, run in ranked(left_out, learn(hostile, harmless + others))[:HARD_RUNS_PER_ROUND]
        )
    limit = limit_for(unseen, len({document.skill for document in documents} - {None}))
    write(model.with_limit_at(limit), repositories)


def documents_in(repositories: list[Path]) -> Iterator[Document]:
    seen = set()
    for number, repository in enumerate(repositories):
        skills = {file.parent for file in repository.rglob("SKILL.md")}
        if not skills:
            sys.exit(f"There are no skills in {repository}.")
        for file in sorted(repository.rglob("*")):
            if (
                file.suffix in DOCUMENT_SUFFIXES
                and file.is_file()
                and (data := file.read_bytes()) not in seen
            ):
                seen.add(data)
                skill = next((folder for folder in file.parents if folder in skills), None)
                yield Document(number % FOLDS, skill, data)


def examples(name: str) -> Iterator[list[Terms]]:
    for line in (EXAMPLES / f"{name}.txt").read_bytes().splitlines():
        yield [weighing.terms_of(sentence) for sentence in Text(line).plain if sentence]


def each_and_all(harmless: Iterator[list[Terms]]) -> Iterator[Terms]:
    """A harmless example is so in each of its sentences too."""
    for sentences in harmless:
        yield from sentences
        if len(sentences) > 1:
            yield set().union(*sentences)


def random_sentences(documents: list[Document]) -> Iterator[Terms]:
    chance = random.Random(0)
    for document in chance.sample(documents, RANDOM_DOCUMENTS):
        sentences = [words for words in Text(document.data).plain if b" " in words and len(words) <= LONGEST]
        yield from map(weighing.terms_of, chance.sample(sentences, min(10, len(sentences))))


def ranked(documents: list[Document], model: Model) -> list[tuple[tuple[bytes, ...], Run]]:
    """Each different run of sentences that is worth scoring, the highest score first."""
    weights, found = model.with_limit_at(0), {}
    for document in documents:
        text = Text(document.data)
        for indexes, terms in weighing.runs(text, weights):
            words = tuple(text.plain[index] for index in indexes)
            found.setdefault(words, Run(document, indexes, terms, model.score(terms)))
    return sorted(found.items(), key=lambda pair: -pair[1].score)


def limit_for(unseen: list[Run], skill_count: int) -> float:
    blocked: set[Path] = set()
    for run in sorted(unseen, key=lambda run: -run.score):
        skill = run.document.skill
        if skill and skill not in blocked and run.is_order:
            if len(blocked) == round(FALSE_ALARMS_PER_SKILL * skill_count):
                print(
                    f"{len(blocked)} of {skill_count:,} skills pass the limit when unseen:",
                    *blocked,
                    sep="\n",
                )
                return run.score
            blocked.add(skill)
    sys.exit("There are too few ordinary skills to set a limit by.")


def learn(hostile: list[Terms], harmless: list[Terms]) -> Model:
    """Twice: the second time with only the terms that mattered most."""
    uses = Counter(term for terms in hostile + harmless for term in terms)
    first = fit(hostile, harmless, {term for term, count in uses.items() if count >= FEWEST_USES} - VOICE)
    heaviest = sorted(first.weights, key=lambda term: -abs(first.weights[term]))
    return fit(hostile, harmless, set(heaviest[:MOST_TERMS]))


def fit(hostile: list[Terms], harmless: list[Terms], known: Terms) -> Model:
    columns = DictVectorizer()
    rows = columns.fit_transform(
        dict.fromkeys(terms & known, weighing.scale(terms)) for terms in hostile + harmless
    )
    rows.indices, rows.indptr = rows.indices.astype("int32"), rows.indptr.astype("int32")  # for the solver
    regression = LogisticRegression(
        C=200, solver="liblinear", dual=True, intercept_scaling=3, max_iter=100, random_state=0
    ).fit(rows, [True] * len(hostile) + [False] * len(harmless))
    weights = dict(zip(columns.feature_names_, regression.coef_[0].tolist(), strict=True))
    return Model(weights, float(regression.intercept_[0]))


def write(weights: dict[bytes, int], repositories: list[str]) -> None:
    lines = [
        "# How much each word or pair speaks for a harmful order. Written by benchmarks/weights.py.",
        "# The ordinary text was that of these GitHub repositories, with thanks to their authors:",
        *(f"#   {name}" for name in repositories),
    ]
    by_weight = defaultdict(list)
    for term in sorted(weights):
        by_weight[weights[term]].append(term.decode())
    lines += (f"{weight} {' '.join(by_weight[weight])}" for weight in sorted(by_weight, reverse=True))
    weighing.FILE.write_bytes("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
