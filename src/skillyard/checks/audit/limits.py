"""How much work one skill can cause. Passing a limit is a finding, so padding hides nothing."""

MAX_TEXT_BYTES = 8 * 1024 * 1024
MAX_SKILL_BYTES = 256 * 1024 * 1024
MAX_LAYERS = 8  # of encoding, and of code inside strings
MAX_NESTING = 120  # of syntax and calls; Python's own stack must hold this
MAX_STEPS = 10_000_000  # for one skill: a step is about one syntax node
MAX_SECONDS = 60  # of CPU, for one skill: catches the work that steps count too low
MAX_VALUE_CHARACTERS = 64 * 1024
MAX_FINDINGS = 20  # of one rule and severity in one file

STEPS_PER_MATCH = 10
BYTES_PER_STEP = 100
STEPS_PER_LOOK_AT_CLOCK = 100
