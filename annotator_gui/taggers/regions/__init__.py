"""Finding each tag in the patches of a picture, which shows where it is and sees small things."""
