"""What the predictions say about the model and about the labels."""
