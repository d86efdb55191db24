"""The files of the skills that share a folder."""

import glob
from pathlib import Path


class Neighbours:
    """Lists each folder once, since it may hold thousands of skills. Good for one run."""

    def __init__(self) -> None:
        self._files: dict[tuple[Path, str], set[Path]] = {}

    def have(self, skill_folder: Path, path: str) -> bool:
        """Whether some skill beside this one has a file at this relative path."""
        parent, depth = skill_folder.parent, path.count("/")
        pattern = "*/" + glob.escape(path.partition("/")[0]) + "/*" * depth
        if (parent, pattern) not in self._files:
            found = glob.glob(pattern, root_dir=parent, include_hidden=True)
            self._files[parent, pattern] = {Path(*Path(file).parts[1:]) for file in found}
        return Path(path) in self._files[parent, pattern]
