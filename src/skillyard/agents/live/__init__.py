"""Asking a real agent program what it sends, without spending a token or touching the user's files."""
