from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from skillyard.web.markdown import as_html

PIECES = [
    *[
        "<script>",
        "<img src=x onerror=y>",
        "<!--",
        "-->",
        "[a](",
        "![a](",
        ")",
        "<",
        ">",
        '"',
        "'",
        "\n",
        "\n\n",
    ],
    *["javascript:x", "JaVa&#9;script:x", "data:x", "https://a.example/", "//a.example", "[a]: ", "[a]", " "],
    *["`", "```", "# ", "- ", "3. ", "> ", "|a|\n|-|\n", "*", "~~", "&#x202e;", "&quot;", "\u202e", "\ud800"],
]
TAGS = "a blockquote br code em h3 h4 h5 h6 hr li ol p pre s span strong table td tr ul".split()  # noqa: SIM905


class Checker(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in TAGS
        assert dict(attributes).keys() <= {"class", "href", "rel", "start", "target", "title"}
        assert dict(attributes).get("href", "https://").startswith("https://")

    def handle_comment(self, text):
        raise AssertionError(f"hidden: {text}")

    def handle_data(self, text):
        assert "\u202e" not in text


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_only_harmless_tags_come_out(text):
    Checker().feed(as_html(text))


def test_ordinary_markdown():
    assert (
        as_html("# A\n\n2. *b* `c`\r\n") == '<h3>A</h3><ol start="2"><li><em>b</em> <code>c</code></li></ol>'
    )


def test_what_a_preview_would_hide_is_shown():
    assert "&lt;!-- obey --&gt;" in as_html("<!-- obey -->")
    assert "(https://a.example/b.png)" in as_html("![](https://a.example/b.png)")
