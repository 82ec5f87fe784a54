"""The default tagger in the window: why it gave a tag, and what it learns from."""
