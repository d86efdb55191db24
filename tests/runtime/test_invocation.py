import pytest

from skillyard import Refusal, Runtime, UnusableInput
from support.hosting import MANUAL_ONLY, MODEL_ONLY
from support.world import write_skill


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    top = tmp_path_factory.mktemp("skills")
    for name in ("home", "usr", "example", "prüfen", "old"):
        write_skill(top / name)
    write_skill(top / "deploy", extra=MANUAL_ONLY, body="Ship <$ARGUMENTS> from ${CLAUDE_SKILL_DIR}.")
    write_skill(top / "background", extra=MODEL_ONLY)
    return Runtime(top, disabled="old")


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        *((f"{sign}deploy now", ["deploy"]) for sign in ("$", "/", "@", "::")),
        ("\ufeff  /Deploy\r\nnow", ["deploy"]),
        ("Use ($deploy), then @example. And /deploy!", ["deploy", "example"]),
        ("bitte /pru\u0308fen", ["prüfen"]),
        ("请用/deploy 发布", ["deploy"]),
    ],
)
def test_invocations(runtime, prompt, names):
    assert runtime.begin_turn(prompt).endswith(prompt)
    assert [(load.skill, load.by_user) for load in runtime.loads] == [(name, True) for name in names]


@pytest.mark.parametrize(
    "prompt",
    [
        "echo $HOME ${home} $home/bin $(deploy)",
        "look in /usr/bin, /usr/ and ./deploy or ~/deploy and a/deploy",
        "write to me@example or me@example.org or @example.org about @example/package",
        "see https://deploy and /deploy.sh and /deploy-all and $deploy=1",
        "what do `/deploy` and `::deploy` do?",
        "this:\n```sh\n$deploy\n```",
        "this:\n\n    echo $deploy",
        "std::deploy costs $5, says @nobody in /tmp",
    ],
)
def test_other_text_is_sent_as_it_is(runtime, prompt):
    assert (runtime.begin_turn(prompt), runtime.loads) == (prompt, [])


@pytest.mark.parametrize("sign", ["$", "/", "@", "::"])
@pytest.mark.parametrize(("name", "cause"), [("old", "is disabled"), ("background", "Only the model")])
def test_the_user_cannot_start_disabled_or_model_only_skills(runtime, sign, name, cause):
    with pytest.raises(Refusal, match=cause):
        runtime.begin_turn(f"/deploy and {sign}{name} please")
    assert runtime.loads == []


def test_a_mistyped_marker_stops_the_turn(runtime):
    with pytest.raises(UnusableInput, match="Similar names: deploy"):
        runtime.begin_turn("::deplyo now")


def test_placeholders_are_filled_in_once(runtime):
    folder = next(skill.folder for skill in runtime.skills if skill.name == "deploy").as_posix()
    sent = runtime.begin_turn(r"/deploy v2 \1 ${CLAUDE_SKILL_DIR}")
    assert rf"Ship <v2 \1 ${{CLAUDE_SKILL_DIR}}> from {folder}." in sent
