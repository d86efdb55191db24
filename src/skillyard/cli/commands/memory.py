from skillyard.cli.items import group
from skillyard.inventory.items import Kind

command = group(Kind.MEMORY, "Create, read, edit, move and delete memories: what is true here.")
