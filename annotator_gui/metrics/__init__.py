"""Precision, recall, F1, N+ and mAP on plain arrays."""
