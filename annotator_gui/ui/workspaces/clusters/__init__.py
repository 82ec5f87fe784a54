"""The Clusters workspace: groups of images by looks, then by tags."""
