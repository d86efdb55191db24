import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.search.markers import find, resolve


def asked(prompt, *names):
    """Each marker's name and matches, where the skills have these names, which are also their keys."""
    return [(found.name, found.matches) for found in resolve(find(prompt), zip(names, names, strict=True))]


@pytest.mark.parametrize(
    "prompt",
    [
        *("::deploy", "\ufeff::deploy now", "      ::deploy", "first\r\n::deploy\r\n", "go\xa0::deploy"),
        *(
            f"run ::deploy{end}"
            for end in (".", ",", "!", "?", ": now", "; then stop", "...", "'s steps", "--now")
        ),
        *("run (::deploy)", "[::deploy]", 'say "::deploy"', "say '::deploy'", "**::deploy**", "_::deploy_"),
        *(
            "„::deploy“",
            "»::deploy«",
            "so—::deploy",
            "ok,::deploy",
            "- ::deploy",
            "> ::deploy",
            "::deploy ::Deploy",
        ),
        *("请用::deploy部署", "「::deploy」を実行", "：：deploy。", "::deploy를 실행해", "::deploy:部署"),
        *(
            "a ` b ::deploy",
            "don`t ::deploy `x`",
            "`a\n\n::deploy `b`",
            "`x` ::deploy `y`",
            "``a`b`` ::deploy",
        ),
        *("```\ncode\n```\n::deploy", "~~~\n```\n~~~\n::deploy", "```a``` ::deploy", "::deploy ```\ncode"),
        *("see ```py\na\n\nb``` ::deploy", "```\na```\n::deploy", "- a\n    - ::deploy"),
    ],
)
def test_a_marker_whether_or_not_the_skill_exists(prompt):
    assert asked(prompt, "deploy") == [("deploy", ["deploy"])]
    assert asked(prompt) == [("deploy", [])]


@pytest.mark.parametrize(
    "prompt",
    [
        *(
            "std::name",
            "button::name",
            "vector<T>::name",
            "f()::name",
            "::name::Base",
            "f(::name)",
            "a[::name]",
        ),
        *("'1'::name", "''::name", '"col"::name', "$1::name", "?::name", "&::name", ":::name", "f :: name"),
        *(".. name::", "::name::text", "bind to ::1", "[::1]:80", "fe80::name", "für::name", "`T`::name"),
        *(
            "`::name`",
            "``a ` ::name``",
            "`a\n::name`",
            "```\n::name\n```",
            "~~~sh\n\n::name\n~~~",
            "```\n::name",
        ),
        *(
            "````\n```\n::name\n````",
            "1. ```\n   ::name\n   ```",
            "> ```\n> ::name",
            "see ```\n\n::name\n```",
        ),
    ],
)
def test_never_a_marker(prompt):
    assert asked(prompt, "name", "1") == []


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("the ::before element", "before"),
        ("::selection { color: red }", "selection"),
        ("call ::close(fd)", "close"),
        ("x = ::count", "count"),
        ("why is ::Rails nil", "rails"),
        ("::config.load", "config"),
        ("use ::class here", "class"),
        ("items[0, ::step]", "step"),
        ("::error file=a.py,line=1::Broken", "error"),
        ("::set-output is deprecated", "set-output"),
        ("from ::ffff:10.0.0.1", "ffff:10"),
        ("code:\n\n    ::helper", "helper"),
        ("类::方法", "方法"),
    ],
)
def test_what_may_be_code_counts_only_for_a_skill_of_that_name(prompt, name):
    assert asked(prompt, "other") == []
    assert [matches for _, matches in asked(prompt, name)] == [[name]]


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("bitte ::prüfen!", "prüfen"),
        ("::pru\u0308fen", "prüfen"),
        ("::prüfen", "pruefen"),
        ("::plugin:skill", "plugin:skill"),
        ("::skill", "plugin:skill"),
        ("mit dem ::deploy-Skill", "deploy"),
        ("use ::Release_Notes", "release-notes"),
        ("::next.js please", "next.js"),
        ("请用::部署一下", "部署"),
        ("::pdf处理一下", "pdf处理"),
        ("::3d-print", "3d-print"),
    ],
)
def test_spellings(prompt, name):
    assert [matches for _, matches in asked(prompt, name, "plugin", "next", "pdf")] == [[name]]


def test_one_several_or_none():
    skills = [
        ("a", "lint"),
        ("a", "lint"),
        ("b", "ship"),
        ("c", "Ship"),
        ("d", "x:lint"),
        ("e", "release-notes"),
    ]
    found = resolve(find("::lint ::ship ::relase-notes ::notes ::zzz"), skills)
    assert [(each.matches, each.near) for each in found] == [
        (["a"], []),
        (["b", "c"], []),
        ([], ["release-notes"]),
        ([], ["release-notes"]),
        ([], []),
    ]


@pytest.mark.parametrize("piece", ["`", "` ", ":", "::a", "a", "(", "~~~\n", "``` `` "])
def test_a_huge_prompt(piece):
    assert asked("::deploy\n\n" + piece * 30_000, "deploy")[0] == ("deploy", ["deploy"])


@given(st.lists(st.sampled_from([*"`~:\n \t(\"'._-aü部\ud800\u0308", "::", "```", "::a"])).map("".join))
def test_nothing_after_a_marker_hides_it_and_nothing_in_a_fence_is_one(text):
    assert asked(f"::deploy\n\n{text}", "deploy")[0] == ("deploy", ["deploy"])
    fence = "~" * (len(text) + 3)
    assert find(f"{fence}\n{text}\n{fence}") == []
