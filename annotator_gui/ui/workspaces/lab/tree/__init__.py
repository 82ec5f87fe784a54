"""The lesson on the hyperplane tree: a figure for each step, and what is said of it."""
