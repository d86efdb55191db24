- id: skillyard-lint
  name: skillyard lint
  description: Finds what makes a coding agent drop or misread a skill.
  entry: skillyard lint
  language: python
  files: (^|/)(SKILL\.md|agents/openai\.ya?ml)$|(^|/)skills/[^/]+/(?i:skill\.md)$
  require_serial: true
