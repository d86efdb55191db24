import pytest

from skillyard.evals import powers


@pytest.mark.parametrize(
    "text",
    [
        "---\nname: a\nallowed-tools: Bash\n---\n",
        "\ufeff---\r\nname: a\r\n'hooks' :\r\n  Stop: []\r\n---\r\n",
        "---\n---\nname: a\nallowed-tools: Bash\n---\n",
        "---\nname: a\n\nSome prose.\nallowed-tools: Bash\n",
    ],
)
def test_a_power_is_found_wherever_an_agent_might_read_it(text):
    assert powers.of(text.encode())
    assert not powers.of(powers.without(text.encode()))
    assert powers.without(text.encode()).replace(b"x-", b"") == text.encode()


def test_an_example_in_the_body_is_no_power():
    data = b"---\nname: a\n---\nWrite this:\n\nallowed-tools: Bash \xff\n"
    assert (powers.of(data), powers.without(data)) == (set(), data)
