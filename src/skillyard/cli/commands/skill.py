from skillyard.cli.items import group
from skillyard.workspace.items import Kind

command = group(Kind.SKILL, "Create, read, edit, move, fork and delete skills: how to do things.")
