"""What to tell a model for a prompt and some paths: the skill it names, skills to offer, rules and memories.

The prompt hook imports this package on every prompt. Apart from `indexing` it uses the standard library
only, and avoids the parts that are slow to import: dataclasses, typing and pathlib.
"""
