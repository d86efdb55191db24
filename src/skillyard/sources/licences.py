"""The licence under which a source gives a skill that has none in its own folder."""

import re

from skillyard.sources.discovery import above
from skillyard.sources.tree import Tree, joined

_ENDING = r"([-_.](mit|apache|bsd|[al]?gpl|mpl|cc)[\w-]*(\.\d)?)?(\.md|\.txt|\.rst)?"
_LICENCE = re.compile(rf"((mit-|un)?licen[cs]e|copying){_ENDING}", re.IGNORECASE)
_NOTICE = re.compile(rf"notice{_ENDING}", re.IGNORECASE)  # some licences require that it goes along


def is_licence(name: str) -> bool:
    return bool(_LICENCE.fullmatch(name) or _NOTICE.fullmatch(name))


def paths_for(tree: Tree, skill_folder: str) -> dict[str, str]:
    """The files of the nearest folder above it that has a licence, by their names."""
    own = {name.lower() for name in tree.folders.get(tree.find(skill_folder) or "", ())}
    if any(map(_LICENCE.fullmatch, own)):
        return {}
    for folder in above(skill_folder):
        names = [
            name for name in tree.folders.get(folder, ()) if is_licence(name) and name.lower() not in own
        ]
        paths = {name: path for name in names if tree.file(path := joined(folder, name))}
        if any(map(_LICENCE.fullmatch, paths)):
            return paths
    return {}
