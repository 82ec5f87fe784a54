"""The kinds of work that run side by side."""

from enum import Enum


class Lane(Enum):
    """A kind of work. Each has its own process, so that a long job never holds up a quick one."""

    SCORES = "scores"  # the current model: its fit, its updates and questions put to it
    EXPLAIN = "explain"  # the selected image's tree, and the Lab's lesson on it
    CLUSTERS = "clusters"  # the clusters, routes through them, and their lessons
    ANALYSIS = "analysis"  # errors and review queues
    LONG = "long"  # downloads, feature extraction, genetic selection
    FILES = "files"  # saving, exporting, and reading the label files again
    FIELDS = "fields"  # reading every picture for its fields, which nothing else waits for

    def computes(self, features: str) -> bool:
        """Whether it computes these itself, however many images lack them, and not through LONG.

        They are the quick ones, which must not wait behind an encoder or a download. The model in
        use has edits to follow meanwhile, so its lane takes on the fewest.
        """
        return features == "builtin" or (features == "regions" and self is not Lane.SCORES)

    @property
    def niceness(self) -> int:
        """The window comes first for the processor, then whatever the user is waiting on."""
        return {Lane.ANALYSIS: 6, Lane.LONG: 10, Lane.FIELDS: 19}.get(self, 3)
