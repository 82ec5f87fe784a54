"""Why the default tagger gave a tag: the labelled images that raised and lowered its score."""
