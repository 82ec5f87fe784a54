"""Every image of a dataset in the two levels of clusters, labelled or not."""

from dataclasses import replace

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.dataset.labels import ALL, IS_ANSWERED, IS_UNCONFIRMED, IS_YES, UNKNOWN, Labels
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.two_level.explanation import Overview
from annotator_gui.taggers.two_level.summaries import summarise
from annotator_gui.taggers.two_level.tagger import TwoLevel

# With fewer labelled images than this, and than half of all, their clusters would miss whole
# kinds of picture. The unlabelled images then shape the clusters too.
ENOUGH_LABELLED = 1000


def overview_of(model: Model, labels: Labels, progress: Progress = SILENT) -> Overview:
    """From a two-level model. If it clusters by each descriptor, the weightiest one's clusters."""
    vectors, tagger = model.vectors, model.tagger
    assert isinstance(tagger, TwoLevel)
    shown = np.flatnonzero(vectors.readable & ~labels.excluded)
    may_train = shown[labels.may_train()[shown]]
    if not len(may_train):
        raise UserError("Clusters are made from training images, and there are none.")
    if model.advice or len(tagger.X_) < min(ENOUGH_LABELLED, len(may_train) / 2):
        Y = labels.take(may_train)
        Y.fill(np.arange(len(may_train)), ALL, IS_UNCONFIRMED, UNKNOWN)
        Y.add_tags([""])  # so that a dataset without any tag can be clustered by its looks
        tagger = TwoLevel(**tagger.get_params()).fit(
            vectors.values[may_train],
            Y,
            groups=vectors.groups[may_train],
            ids=may_train,
            layout=vectors.layout,
            progress=progress,
        )
    channel = tagger.channels_[tagger.main_channel]
    index = channel.index

    progress.stage("Placing every image", len(shown))
    points = np.zeros((len(vectors.values), index.clusters.means.shape[1]), np.float32)
    for part in chunks(len(tagger.ids_)):
        points[tagger.ids_[part]] = index.points(part)
    new = np.setdiff1d(shown, tagger.ids_)
    for part in chunks(len(new)):
        points[new[part]] = channel.space(vectors.values[new[part]])
    routes = np.full(len(points), -1)
    for part in chunks(len(shown)):
        rows = shown[part]
        routes[rows] = index.route(points[rows], vectors.groups[rows]).order[:, 0]
        progress.advance(len(rows))
    leaves = routes.copy()
    leaves[tagger.ids_] = index.clusters.leaves
    everyone = replace(index.clusters, leaves=leaves[shown])
    points = points if len(shown) == len(points) else points[shown]
    hierarchy = summarise(points, labels.matrix(IS_YES & IS_ANSWERED, shown), shown, everyone)
    return Overview(vectors.features, channel.name, list(labels.tags), hierarchy, leaves, routes)
