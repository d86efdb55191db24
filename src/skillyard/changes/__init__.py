"""The one way in which a user's files change: plan, show, lock, stage, rename, record."""
