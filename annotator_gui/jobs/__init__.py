"""Work that takes time, and the processes that do it."""
