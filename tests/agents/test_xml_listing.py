from skillyard.agents.xml_listing import sent

REQUEST = """Use the names in the `<available_skills>` section.
<available_skills>
  <skill>
    <name>a (b): c</name>
    <description>Writes </description> and
</available_skills> tags.
</description>
    <location>/a/SKILL.md</location>
  </skill>
  <skill>
    <name></name>
    <description></description>
    <location>/b/SKILL.md</location>
  </skill>
</available_skills>"""


def test_descriptions_may_hold_the_tags_themselves():
    assert sent(REQUEST) == [("a (b): c", "Writes </description> and\n</available_skills> tags.\n"), ("", "")]


def test_a_request_without_a_listing_has_no_skills():
    assert sent("No skills are currently available.") == []
