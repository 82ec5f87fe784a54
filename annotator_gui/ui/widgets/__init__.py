"""Pieces that more than one workspace uses."""
