"""Vectors and tags to scores and explanations."""
