"""Learning from another dataset: its images are put after this one's, which only get scored."""

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.errors import UserError
from annotator_gui.features.catalog import is_vector_file
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.progress import Progress


class _Scattered(Dataset):
    """Images with no folder in common, whose names are therefore their whole paths."""

    def file(self, row: int) -> str:
        return self.names[row]

    def files(self) -> list[str]:
        return self.names


def joined_vectors(
    dataset: Dataset, teacher: Dataset, features: str, progress: Progress
) -> Vectors:
    """Computed as for one dataset, so that both share a codebook and copies are known."""
    if is_vector_file(features):
        raise UserError("A file of vectors covers one folder. Choose other features to learn from.")
    labels = joined_labels(dataset.labels, teacher.labels)
    files = dataset.files() + teacher.files()
    both = _Scattered(dataset.root, files, dataset.imported, labels, dataset.project_file)
    return grouped_vectors(both, features, progress)


def joined_labels(own: Labels, teacher: Labels) -> Labels:
    """In `own` vocabulary: its images as an unlabelled test split, and then the teacher's."""
    count, images = len(own.complete), len(teacher.complete)
    labels = Labels.unlabelled(count + images)
    labels.use(own.vocabulary)
    labels.splits[:count] = Split.TEST
    labels.put(count + np.arange(images), teacher.in_vocabulary(own.vocabulary))
    return labels
