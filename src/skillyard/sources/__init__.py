"""Where skills come from: spellings, fetching and the cache. Nothing here writes to a project."""
