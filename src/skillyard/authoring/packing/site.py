"""Skills as a static site with a well-known index."""

import hashlib
from collections.abc import Sequence

from skillyard.agents.packaging import encoded
from skillyard.authoring.packing.gathering import Skill
from skillyard.authoring.packing.zips import zipped
from skillyard.changes.content import File
from skillyard.skill.source import SKILL_FILE
from skillyard.sources.kinds.index import SCHEMA

SITE_FOLDER = ".well-known/agent-skills"


def site_files(skills: Sequence[Skill]) -> dict[str, File]:
    """The contents of SITE_FOLDER."""
    files, entries = {}, []
    for skill in skills:
        if skill.files == {SKILL_FILE: File(skill.files[SKILL_FILE].data)}:
            kind, url, data = "skill-md", f"{skill.name}/{SKILL_FILE}", skill.files[SKILL_FILE].data
        else:
            kind, url, data = "archive", f"{skill.name}.zip", zipped(skill.files)
        files[url] = File(data)
        digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        entries.append(
            {"name": skill.name, "description": skill.description, "type": kind, "url": url, "digest": digest}
        )
    return {**files, "index.json": File(encoded({"$schema": SCHEMA, "skills": entries}))}
