"""From rows and columns, whatever file they came in, to readings of images and their tags."""
