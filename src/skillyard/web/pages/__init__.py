"""One module for each part of the console. Its functions run on a worker thread."""
