"""Create, record and pack skills."""
