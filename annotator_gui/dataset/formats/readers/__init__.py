"""One module for each format. Its `read(search)` yields a `Reading` for each candidate."""
