from skillyard.agents.editing.edits import BeyondProject, Edit

__all__ = ["BeyondProject", "Edit"]
