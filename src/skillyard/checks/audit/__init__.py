"""What a skill can do, found by reading it. Nothing in it is run."""
