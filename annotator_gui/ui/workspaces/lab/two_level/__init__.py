"""The lessons on two-level clustering and on genetic selection."""
