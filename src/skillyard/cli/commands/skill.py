from skillyard.cli.items import group
from skillyard.inventory.items import Kind

command = group(Kind.SKILL, "Create, read, edit, move, fork and delete skills: how to do things.")
