"""Finding a program by its name."""

import os
import sys
from pathlib import Path


def find_program(name: str, search_path: str | None = None) -> Path | None:
    """The first program of that name in the folders of `search_path`, by default PATH.

    `shutil.which` and Windows itself also look in the working folder, which may be a stranger's repository.
    This looks only in folders that are given by an absolute path.
    """
    if search_path is None:
        search_path = os.environ.get("PATH", os.defpath)
    folders = (Path(folder.strip('"')) for folder in search_path.split(os.pathsep))
    files = (folder / file for folder in folders if folder.is_absolute() for file in _file_names(name))
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)


def bar_working_folder() -> None:
    """Has Windows pass over that folder when a library starts a program, such as the editor, for us."""
    if sys.platform == "win32":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def _file_names(name: str) -> list[str]:
    if sys.platform != "win32":
        return [name]
    endings = [one for one in (os.environ.get("PATHEXT") or ".com;.exe;.bat;.cmd").lower().split(";") if one]
    return [name] if name.lower().endswith(tuple(endings)) else [name + ending for ending in endings]
