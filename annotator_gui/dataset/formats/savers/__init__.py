"""Putting edits into the files that the labels came from, with all else in them kept."""
