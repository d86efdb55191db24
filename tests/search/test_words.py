import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.search import background, vocabulary, words


@pytest.mark.parametrize(
    "forms",
    [
        "deploy deploys deployed deploying deployment",
        "migrate migration Migrations",
        "query queries",
        "run running",
        "class classes",
        "API APIs ＡＰＩ",
        "prüfen pruefen prüft geprüft Prüfung PRÜFUNGEN pru\u0308fe",
        "Vertrag Verträge Vertraegen Vertrags",
        "Größe Groesse",
        "계약서 계약서를 계약서에서",
    ],
)
def test_forms_of_a_word_share_a_term(forms):
    assert set.intersection(*(set(words.terms(form)) for form in forms.split()))


def test_identifiers_are_split():
    assert set(words.terms("parse http header max size")) < set(words.terms("parseHTTPHeader(MAX_SIZE)"))
    assert words.terms("C++ or C#") == ["cpp", "csharp"]


def test_every_everyday_word_is_known_by_its_term():
    listed = (vocabulary.ENGLISH_EVERYDAY + vocabulary.GERMAN_EVERYDAY + vocabulary.CJK_EVERYDAY).split()
    assert [word for word in listed if not all(map(words.is_everyday, words.terms(word)))] == []
    assert not words.is_everyday("pdf")


def test_the_shipped_frequencies_use_todays_stems():
    public = background.shipped()
    for word in ("configuration", "validating", "dependencies", "security", "generated"):
        assert public.count(*words.terms(word)) > public.size / 5
    assert public.count("zzzzzz") == public.count("") == 0


@given(st.sets(st.text("abü部0", min_size=1, max_size=4)), st.text("abü部0", max_size=4))
def test_a_table_gives_back_its_counts(terms, other):
    table = background.Background(background.table([terms] * background.FEWEST))
    assert {term for term in terms | {other} if table.count(term) == background.FEWEST} == terms


@given(st.text(st.characters()))
def test_terms_are_plain_words(text):
    assert all(term.isalnum() for term in words.terms(text))
