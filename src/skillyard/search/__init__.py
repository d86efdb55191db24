"""Which skill a prompt asks for: `::name` markers, ranking, and the index.

The prompt hook imports this package on every prompt. It uses the standard library only, and apart from
`builder` it avoids the parts that are slow to import: dataclasses, typing and pathlib.
"""
