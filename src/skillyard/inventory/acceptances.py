"""The audit findings that are accepted. For a private item, that is kept where no teammate reads it."""

from skillyard.inventory.config import Acceptance
from skillyard.inventory.project import Project


def accepted_in(project: Project, *, private: bool) -> tuple[Acceptance, ...]:
    own = Project.around(project.root, personal=True).config.audit.accepted if private else ()
    return (*project.config.audit.accepted, *own)
