"""The language server: what `lint`, `audit` and `doctor` say, about the text in an editor."""
