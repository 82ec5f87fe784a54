"""The Clusters workspace, and one image's route through the clusters."""
