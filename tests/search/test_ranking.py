import random
from functools import cache
from pathlib import Path

import pytest

from skillyard.search import background
from skillyard.search.ranking import Document, InMemoryIndex
from support.prompts import RELATED, SKILLS, UNRELATED

STEPS = "Read the file, fix the error, and run the tests again. Explain each change to the function."


def skill(name):
    return Document(name, name, SKILLS[name], STEPS)


@cache
def library(size):
    """The written skills, among others made of words as frequent as in public skills."""
    lines = Path(background.FILE).read_text(encoding="utf-8").split("\nskills: ")[1].splitlines()[1:]
    terms, counts = zip(*map(str.split, lines), strict=True)
    drawn = iter(random.Random(0).choices(terms, list(map(int, counts)), k=size * 43))

    def text(length):
        return " ".join(next(drawn) for _ in range(length))

    others = [Document(str(n), text(3), text(20), f"{text(20)} {STEPS}") for n in range(size - len(SKILLS))]
    return InMemoryIndex([*map(skill, SKILLS), *others])


def keys(matches):
    return [match.key for match in matches]


def libraries_with(name):
    others = [other for other in SKILLS if other != name]
    return (
        InMemoryIndex([skill(name)]),
        InMemoryIndex(map(skill, [name, *others[::4]])),
        library(50),
        library(2000),
    )


@pytest.mark.parametrize(("prompt", "name"), RELATED.items())
def test_offers_the_right_skill(prompt, name):
    assert [keys(index.offer(prompt))[:1] for index in libraries_with(name)] == [[name]] * 4


def test_is_silent_on_small_talk_and_everyday_coding():
    shelves = {index for name in SKILLS for index in libraries_with(name)}
    assert {
        prompt: offers for index in shelves for prompt in UNRELATED if (offers := index.offer(prompt))
    } == {}


def test_is_silent_on_another_skills_prompt():
    alone = {name: InMemoryIndex([skill(name)]) for name in SKILLS}
    fired = [
        (p, name) for p, right in RELATED.items() for name in alone if name != right and alone[name].offer(p)
    ]
    assert fired == []


def test_name_then_description_then_body():
    filler = "alpha beta gamma delta " * 8
    index = InMemoryIndex(
        [
            Document("1 body", "one", filler, f"kafka {filler * 20}"),
            Document("2 description", "two", f"kafka {filler}", filler * 20),
            Document("3 name", "kafka-three", filler, filler * 20),
            Document("4 none", "four", filler),
        ]
    )
    assert keys(index.search("kafka")) == ["3 name", "2 description", "1 body"]


def test_a_phrase_beats_its_scattered_words():
    index = InMemoryIndex(
        [Document("a", "x", "flag colour feature"), Document("b", "x", "colour feature flag")]
    )
    assert keys(index.search("feature flags")) == ["b", "a"]


def test_pasted_code_counts_for_less():
    index = InMemoryIndex([Document("a", "x", "kafka"), Document("b", "x", "redis")])
    assert keys(index.search("redis\n```\nkafka\n```")) == ["b", "a"]
    assert keys(index.search("kafka\n```\nredis\n```")) == ["a", "b"]


def test_the_filter_comes_before_the_limit_and_ties_go_by_key():
    index = InMemoryIndex(
        Document(f"{n:02}", "pdf-forms", "Fills in PDF forms.") for n in reversed(range(99))
    )
    assert keys(index.offer("fill in a PDF form", lambda match: match.key > "90")) == ["91", "92", "93"]
    assert keys(index.search("pdf", 2)) == ["00", "01"]
    assert len(index.search("pdf", 70)) == 70


@pytest.mark.parametrize("text", ["", "the of", "\ud800", "x" * 10**6, '" OR 1; --'])
def test_nothing_to_find(text):
    assert library(50).search(text) == InMemoryIndex([]).offer(text) == []
