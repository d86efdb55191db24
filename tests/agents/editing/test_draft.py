import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.editing.draft import SettingsDraft
from skillyard.errors import UnusableInput

JSON, TOML = Path("settings.json"), Path("config.toml")

names = st.sampled_from(["a", "b", "ü", "//", "x,y", '"}', "/*"])
values = st.recursive(
    st.booleans() | st.integers(-9, 9) | st.sampled_from([1.5e-9]) | names,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=8,
)
gaps = st.sampled_from(["", " ", "\n  ", "\r\n\t", " /* note, } */ ", ' // note "]\n'])


def spelt(value, draw):
    """JSON with comments and trailing commas wherever they may stand."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    is_object = isinstance(value, dict)
    labels = [json.dumps(key) + draw(gaps) + ":" if is_object else "" for key in value]
    inner = value.values() if is_object else value
    members = [
        draw(gaps) + label + draw(gaps) * is_object + spelt(one, draw) + draw(gaps)
        for label, one in zip(labels, inner, strict=True)
    ]
    body = ",".join(members) + (draw(st.sampled_from(["", ","])) if members else "") + draw(gaps)
    return f"{{{body}}}" if is_object else f"[{body}]"


@given(st.dictionaries(names, values, max_size=4), values, st.data())
def test_json_edits_keep_all_else(settings, value, data):
    text = spelt(settings, data.draw)
    draft = SettingsDraft(JSON, text.encode())

    draft.append(["new", "list"], value)
    draft.append(["new", "list"], 1)
    assert SettingsDraft(JSON, draft.content).data == {**settings, "new": {"list": [value, 1]}}
    assert list(draft.data) == [*settings, "new"]
    draft.remove(["new"])
    assert SettingsDraft(JSON, draft.content).data == settings
    assert draft.content.count(b"note") == text.count("note")

    for key in data.draw(st.permutations(list(settings))):
        draft.set([key], value)
        draft.remove([key])
        assert key not in SettingsDraft(JSON, draft.content).data


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n\t"a": 1 // why\n}\n', '{\n\t"a": 1, // why\n\t"b": [\n\t\t2\n\t]\n}\n'),
        ('\ufeff{\r\n "a": 1,\r\n}', '\ufeff{\r\n "a": 1,\r\n "b": [\r\n  2\r\n ],\r\n}'),
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ("{}", '{\n  "b": [\n    2\n  ]\n}'),
    ],
)
def test_json_is_written_in_the_files_own_style_and_comes_back(before, after):
    draft = SettingsDraft(JSON, before.encode())
    draft.append(["b"], 2)
    assert draft.content.decode() == after
    draft.remove(["b"])
    assert draft.content.decode() == before


def test_of_a_repeated_json_key_the_last_is_set_and_all_are_removed():
    draft = SettingsDraft(JSON, b'{"a": 1, "b": 2, "a": 3}')
    draft.set(["a"], 4)
    assert draft.content == b'{"a": 1, "b": 2, "a": 4}'
    draft.remove(["a"])
    assert draft.content == b'{"b": 2}'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "model = 'x'  # note",
        "# note\n[servers.other]\ncommand = 'a'\n\n# note\n[features]\nx = true\n",
        "[servers.a]\nx = 1\n[features]  # note\n[servers.b]\nx = 2\n",
        "servers = { other = { command = 'a' } }  # note\n",
        "servers.other.command = 'a'  # note\nmodel = 'x'\n",
        "[servers]\n# note\nother = { command = 'a' }\n",
    ],
)
def test_toml_edits_keep_all_else(text, newline):
    draft = SettingsDraft(TOML, text.replace("\n", newline).encode())
    before = draft.data

    draft.set(["servers", "ours"], {"command": "C:\\x", "args": ["serve"]})
    assert SettingsDraft(TOML, draft.content).data["servers"]["ours"] == {
        "command": "C:\\x",
        "args": ["serve"],
    }
    draft.remove(["servers", "ours"])

    assert {"servers": {}} | SettingsDraft(TOML, draft.content).data == {"servers": {}} | before
    assert draft.content.count(b"note") == text.count("note")
    if "\n" in text:
        assert draft.content.count(b"\n") == draft.content.count(newline.encode())


def test_removing_a_toml_table_keeps_the_comment_above_the_next():
    draft = SettingsDraft(TOML, b"[s.ours]\nx = 1\n\n# about features\n[features]\ny = 2\n")
    draft.remove(["s", "ours"])
    assert draft.content == b"# about features\n[features]\ny = 2\n"


def test_an_array_of_toml_tables_grows_and_shrinks():
    draft = SettingsDraft(TOML, b"model = 'x'\n")
    for name in "ab":
        draft.append(["skills", "config"], {"name": name, "enabled": False})
    assert draft.content.count(b"[[skills.config]]") == 2
    draft.remove(["skills", "config", 0])
    assert SettingsDraft(TOML, draft.content).data["skills"]["config"] == [{"name": "b", "enabled": False}]


@pytest.mark.parametrize(("path", "content"), [(JSON, b"{"), (JSON, b"[]"), (JSON, b"\xff"), (TOML, b"a =")])
def test_a_broken_file_is_refused(path, content):
    with pytest.raises(UnusableInput, match=path.name):
        SettingsDraft(path, content)


@pytest.mark.parametrize(
    "content", [b'{"hooks": []}', b'{"hooks": {"Stop": "x"}}', b'{"hooks": {"Stop": {}}}']
)
def test_a_value_of_another_shape_is_never_overwritten(content):
    with pytest.raises(UnusableInput, match="`hooks"):
        SettingsDraft(JSON, content).append(["hooks", "Stop"], 1)


@pytest.mark.parametrize("text", ["", "[[a.b]]\r\nc = 0 # mine\r\n\r\n[d]\r\n", "a.b = [{c = 0}] # mine\n"])
def test_a_toml_list_takes_many_values_at_once(text):
    draft, more = SettingsDraft(TOML, text.encode()), [{"c": 1}, {"c": 2}]
    before = draft.get(["a", "b"]) or []
    draft.extend(["a", "b"], more)
    assert SettingsDraft(TOML, draft.content).get(["a", "b"]) == [*before, *more]
    assert draft.content.count(b"# mine") == text.count("# mine")
