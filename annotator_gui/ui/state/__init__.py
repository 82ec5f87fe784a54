"""What every view shares: the dataset, the images on show, the jobs and the model."""
