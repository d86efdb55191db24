"""A temporary folder by its real path, which is how other programs will report it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def throwaway() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sy", ignore_cleanup_errors=True) as top:
        yield Path(top).resolve()
