"""The Lab: a frame that steps through lessons, and a sub-package for each method taught."""
