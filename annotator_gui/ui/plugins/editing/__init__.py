"""Editing beyond the inspector: undo, bulk actions, the vocabulary, and changes on disk."""
