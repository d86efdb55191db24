"""How much work one skill can cause. Passing a limit is a finding, so padding hides nothing."""

from skillyard.skill.limits import PastLimit

MAX_TEXT_BYTES = 8 * 1024 * 1024
MAX_SKILL_BYTES = 256 * 1024 * 1024
MAX_LAYERS = 8  # of encoding, and of code inside strings
MAX_NESTING = 120  # of syntax and calls; Python's own stack must hold this
MAX_PIPES = 5000  # in one piece of shell code
MAX_MARKS = 1_500_000  # of punctuation in one script: about what 8 MB of a real bundle has
MAX_PARSE_SECONDS = 3  # of CPU, for one script: recovery from syntax errors is slow, and costs no steps
MAX_STEPS = 1_000_000  # for one file: a step is about one syntax node
MAX_SECONDS = 60  # of CPU, for one skill: catches the work that steps count too low
MAX_VALUE_CHARACTERS = 64 * 1024
MAX_VISITED_BYTES = 32 * 1024  # of the skill's other files, that values are followed into from one file
BUNDLE_BYTES = 256 * 1024  # in a longer script, values are followed only near sources and sinks
MAX_FINDINGS = 20  # of one rule and severity in one file

STEPS_PER_MATCH = 10
BYTES_PER_STEP = 100
STEPS_PER_LOOK_AT_CLOCK = 1000


class Tangled(PastLimit):
    """Code is past a limit on its syntax, as text that was only taken for code soon is."""
