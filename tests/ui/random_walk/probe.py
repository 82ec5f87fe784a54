"""A task for the workers, apart from the rest so that they need not import Qt."""


def dataset_held(workbench, progress):
    return workbench.dataset.root, workbench.dataset.labels
