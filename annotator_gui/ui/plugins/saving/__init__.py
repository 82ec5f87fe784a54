"""Keeping the window and the user's label files in step, in both directions."""
