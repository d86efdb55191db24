"""The plugins that a marketplace of Claude Code or Codex lists."""

MANIFESTS = (".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json")
