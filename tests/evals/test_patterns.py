import json
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.evals import patterns

PATTERNS = [
    *(r"a$", r"^b", r"\d", r"[\d]", r"\w+", r"\bé", r"a.b", r"a[^]b", r"a[]", r"(?<x>a)\k<x>", r"(?<!a)b"),
    *(r"\A", r"a{,2}", r"a{e}", r"[[a]", r"\s", r"É", r"\/", r"a|", r"[^\w]", r"\u00e9", r"(a)(b)?"),
]
TEXTS = ["a\n", "a\nb", "a\r\nb", "a\rb", "٣", "é", "aa", "A", "a{,2}", "a{e}", "[", "\u00a0", "/"]


def test_matches_are_those_of_javascript():
    asked = [
        (pattern, text, flags) for pattern in PATTERNS for text in TEXTS for flags in ("", "i", "m", "s")
    ]
    script = (
        "const asked = JSON.parse(require('fs').readFileSync(0, 'utf8'));"
        "console.log(JSON.stringify(asked.map(([p, t, f]) => [...t.matchAll(RegExp(p, f + 'g'))].length)))"
    )
    node = subprocess.run(["node", "-e", script], input=json.dumps(asked).encode(), capture_output=True)
    counts = zip(asked, json.loads(node.stdout), strict=True)
    assert [question for question, count in counts if patterns.count(*question) != count] == []


def test_a_pattern_cannot_hang(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(TimeoutError):
        patterns.is_found("(a|aa)+$", "a" * 200 + "b")
    with pytest.raises(ValueError, match="repeats more than"):
        patterns.compiled("((a{1000}){1000}){1000}")


@given(st.text(r"ab()[]{}\^$*+?|<>ku1,-", max_size=10))
def test_any_text_is_a_pattern_or_a_value_error(pattern):
    with suppress(ValueError):
        assert patterns.is_found(pattern, "ab") == bool(patterns.count(pattern, "ab"))
