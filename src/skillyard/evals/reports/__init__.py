"""A result as files: JSON, JUnit and HTML."""
