"""Measurements of a fitted tagger that only the Lab and the benchmarks ask for."""

import numpy as np

from annotator_gui.features.kmeans import cluster_means
from annotator_gui.progress import Progress
from annotator_gui.taggers.two_level.channel import Channel, count_curves
from annotator_gui.taggers.two_level.clusters import by_size, seeded_rounds, squared_error
from annotator_gui.taggers.two_level.explanation import (
    ClusterCountCurve,
    Convergence,
    DescriptorScore,
)
from annotator_gui.taggers.two_level.space import principal_axes, sampled
from annotator_gui.taggers.two_level.tagger import TwoLevel
from annotator_gui.taggers.two_level.votes import f1_of

DOTS = 1200
COMPARED_IMAGES = 1500
FUSED = "Fused"


def convergence(channel: Channel) -> Convergence:
    """The very rounds that made the channel's visual clusters."""
    points = channel.index.points()
    rounds = np.array(list(seeded_rounds(points, channel.counts[0])))
    count = rounds.max() + 1
    rounds = by_size(rounds[-1], count)[rounds]
    dots = sampled(len(points), DOTS)
    axes = principal_axes(points[dots] - points[dots].mean(axis=0), 2)[0]
    places = points @ np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
    return Convergence(
        ids=channel.examples.ids[dots],
        places=places[dots],
        rounds=rounds[:, dots],
        centres=np.array([cluster_means(places, clusters, count) for clusters in rounds]),
        errors=np.array([squared_error(points, clusters) for clusters in rounds]),
        moved=np.r_[len(points), np.count_nonzero(np.diff(rounds, axis=0), axis=1)],
    )


def curves(
    tagger: TwoLevel, channel: Channel, progress: Progress
) -> tuple[ClusterCountCurve, ClusterCountCurve]:
    progress.stage("Trying other cluster counts")
    index, visual = channel.index, channel.counts[0]
    return count_curves(
        index.points(), index.penalties, channel.examples, tagger.voting, visual, progress
    )


def descriptor_scores(tagger: TwoLevel, progress: Progress) -> list[DescriptorScore]:
    """Each descriptor alone and then their fused votes, held out, on a sample of the images."""
    rows = sampled(len(tagger.X_), COMPARED_IMAGES)
    visual, semantic = tagger.channels_[0].counts
    Y, truth, groups = tagger.Y_.take(rows), tagger.Y_.block(rows), tagger.groups_[rows]
    each = TwoLevel(**tagger.get_params()).set_params(
        fusion="votes", visual_clusters=visual, semantic_clusters=semantic, k=tagger.voting.k
    )
    each.fit(tagger.X_[rows], Y, groups=groups, layout=tagger.layout_, progress=progress)
    progress.stage("Scoring each descriptor", len(each.channels_))
    votings = each.varied({"search_share": 1.0}).voting, each.voting
    scores, fused = [], np.zeros((2, *Y.shape))
    for channel in each.channels_:
        votes = [v.poll(channel.index, Y, channel.index.points(), groups)[2] for v in votings]
        scores.append(DescriptorScore(channel.name, *(f1_of(part, truth) for part in votes)))
        fused += channel.weight * np.array(votes)
        progress.advance()
    return [*scores, DescriptorScore(FUSED, *(f1_of(part, truth) for part in fused))]
