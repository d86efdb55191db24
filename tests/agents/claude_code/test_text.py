import json
import subprocess
import sys

import pytest

from skillyard.agents.claude_code import text, unicode
from support.claude_code import CLAUDE
from support.world import write_skill

CASES = [
    ("a\n\tb <c>", "a b &lt;c&gt;", 13),
    ("a\u200b\n\u00adb", "a b", 3),
    ("\x1b[31mred\x1b[0m", "red", 3),
    ("設定 e\u0301", "設定 e\u0301", 6),
    ("⚠\ufe0f ⚡\ufe0f!", "⚠\ufe0f ⚡ !", 7),
    ("👩🏽\u200d💻 🇩🇪 1\ufe0f\u20e3", "👩🏽\u200d💻 🇩🇪 1\ufe0f\u20e3", 8),
    ("می\u200cخو a\u200cb", "می\u200cخو a b", 8),
    ("क्\u200dषि", "क्\u200dषि", 3),
]


@pytest.mark.parametrize(("written", "cleaned", "columns"), CASES)
def test_cleaning_and_width(written, cleaned, columns):
    assert text.cleaned(written) == cleaned
    assert text.width(cleaned) == columns


@pytest.mark.real_agent
@pytest.mark.parametrize(("shortfall", "lost"), [(0, 0), (1, 1)])
def test_the_program_counts_the_same_columns(world, shortfall, lost):
    for number, (written, _, _) in enumerate(CASES):
        write_skill(world.project / f".claude/skills/case-{number}", json.dumps(written))
    world.env["CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"] = "1"
    world.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(world.predict(CLAUDE).budget.used - shortfall)

    listing = world.confirmed(CLAUDE)

    assert sum(entry.lost_to_budget for entry in listing.entries) == lost


def test_the_shortcut_agrees_with_the_tables():
    for character in map(chr, range(0x3000)):
        assert text.visible(character) == unicode.visible(character)
        assert text.width(character) == unicode.width(character)


def test_ordinary_text_needs_no_tables():
    script = (
        "import sys; from skillyard.agents.claude_code import predictor, text;"
        "text.width(text.cleaned('Gr\\xf6\\xdfe \\u2014 \\u2192\\n')); sys.exit('regex' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
