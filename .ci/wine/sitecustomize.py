"""Loaded by Windows Python under Wine 8, to make up for what that lacks."""

import _winapi
import os

del _winapi.CopyFile2


def _refuse_link(source, destination, *arguments, **options):
    """Wine only pretends to make links. This is what Windows answers outside Developer Mode."""
    cause = "A required privilege is not held by the client"
    raise OSError(22, cause, os.fspath(source), 1314, os.fspath(destination))


os.symlink = _refuse_link
