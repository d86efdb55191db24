"""The skill format: files on disk, frontmatter with positions, and edits that splice the text."""
