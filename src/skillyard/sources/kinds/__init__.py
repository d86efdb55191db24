"""One module for each kind of source. `fetcher.KINDS` lists them."""
