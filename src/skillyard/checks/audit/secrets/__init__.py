"""The one detector of secrets, for `audit`, `pack`, `record` and transcripts."""
