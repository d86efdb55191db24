def snapshot(*folders):
    """The content of every file below these folders, to show that nothing was changed or added."""
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}
