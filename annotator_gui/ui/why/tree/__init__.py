"""The hyperplane tree of one image, drawn: `geometry` places it, `painting` draws it."""
