"""What is in a project, what it is called, and whose it is."""
