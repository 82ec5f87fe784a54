"""One module for each format. Its `write(draft)` fills in the files and what they cannot hold."""
