"""The console: the workspace as a web app."""
