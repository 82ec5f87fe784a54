"""The panel that shows one image and its tags."""
