from skillyard.cli.items import group
from skillyard.inventory.items import Kind

command = group(Kind.RULE, "Create, read, edit, move and delete rules: what agents must obey.")
