"""What to tell a model for a prompt and some paths: the skill it names, skills to offer, rules and memories.

The prompt hook imports this package on every prompt. Apart from `indexing`, `reading` and `watching`, which
run only after a change, it avoids what is slow to import: other packages, dataclasses, typing and pathlib.
"""
