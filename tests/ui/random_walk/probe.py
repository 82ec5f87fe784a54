"""A task for the workers, apart from the rest so that they need not import Qt."""


def dataset_held(context, progress):
    return context.dataset.root, context.dataset.labels
