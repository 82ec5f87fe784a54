"""One image's route through the two levels of clusters."""
