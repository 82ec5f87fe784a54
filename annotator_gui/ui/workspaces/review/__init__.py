"""The Review workspace: four queues that lead to the labels most worth a look."""
