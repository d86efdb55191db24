from hypothesis import given
from hypothesis import strategies as st

from skillyard import Runtime
from skillyard.runtime.catalog import estimate_tokens, render
from support.hosting import MANUAL_ONLY
from support.world import write_skill

_COUNTERS = [estimate_tokens, len, lambda text: len(text.split()), lambda text: len(text) * 7 % 500]
_DESCRIPTIONS = st.builds(lambda text, times: text * times, st.text(min_size=1), st.integers(1, 60))


@given(st.dictionaries(st.text(min_size=1), _DESCRIPTIONS), st.integers(0, 900), st.sampled_from(_COUNTERS))
def test_the_catalog_never_exceeds_its_budget_and_accounts_for_every_skill(skills, budget, count):
    catalog = render(skills, budget, count)
    assert count(catalog.text) == catalog.tokens <= budget
    assert [*catalog.shown, *catalog.omitted] == list(skills)
    assert all(description in catalog.text for description in catalog.shown.values())
    assert bool(catalog.warning) == (catalog.shown != skills)


def test_long_descriptions_are_shortened_before_any_skill_is_left_out():
    skills = {"brief": "Says little.", "long": "word " * 200, "longer": "word " * 400}
    roomy, tight, tighter = (render(skills, budget, len) for budget in (4000, 800, 380))
    assert roomy.shown == skills
    assert (tight.shortened, tight.omitted) == (("long", "longer"), ())
    assert tight.tokens > 780
    assert (list(tighter.shown), tighter.omitted) == (["brief", "long"], ("longer",))
    assert "leaves out 1 skill (longer)" in tighter.warning


def _tools(runtime):
    return {tool["name"]: tool["input_schema"] for tool in runtime.anthropic_tools()}


def test_past_the_budget_the_model_can_search_for_what_is_left_out(tmp_path):
    for number in range(20):
        write_skill(tmp_path / f"filler-{number}")
    write_skill(tmp_path / "zoo", "Feeds the giraffes.")
    whole, tight = Runtime(tmp_path), Runtime(tmp_path, budget=150)
    assert "SearchSkills" not in _tools(whole)
    assert len(_tools(whole)["Skill"]["properties"]["skill"]["enum"]) == 21
    assert "zoo" not in tight.catalog().text + str(_tools(tight))
    assert tight.call("SearchSkills", {"query": "giraffe food"}).text == "- zoo: Feeds the giraffes."
    assert "Follow the steps." in tight.call("Skill", {"skill": "zoo"}).text
    assert tight.warnings == [tight.catalog().warning]


def test_without_skills_there_is_no_catalog_and_no_tool(tmp_path):
    write_skill(tmp_path / "deploy", extra=MANUAL_ONLY)
    runtime = Runtime(tmp_path)
    assert (runtime.catalog().text, runtime.openai_tools(), runtime.warnings) == ("", [], [])
