"""Evaluate, explain and correct the tags of multi-label image datasets."""
