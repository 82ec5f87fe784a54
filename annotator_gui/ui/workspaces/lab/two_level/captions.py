"""What is said of each step: two sentences, the formula, and the formula with real numbers."""

import numpy as np

from annotator_gui.jobs.tasks.two_level import Walkthrough
from annotator_gui.ui.why.clusters.figure import main_tags
from annotator_gui.ui.workspaces.lab.lesson import Caption
from annotator_gui.ui.workspaces.lab.two_level.figure import search_of


def descriptors(shown: Walkthrough) -> Caption:
    views = shown.descriptors
    heaviest = sorted(views, key=lambda view: -view.weight)[:2]
    joined = len(shown.explained.explanation.searches) == 1
    terms = " + ".join(f"{view.weight:.2f} × [{view.name}]" for view in heaviest)
    return Caption(
        "What each descriptor sees",
        f"The image becomes {sum(view.used for view in views):,} numbers, in which each "
        "descriptor keeps one side of it and forgets the rest. "
        + (
            "Their distances are added up, with more say for those whose look-alikes share tags."
            if joined
            else "The next steps run for each descriptor alone, and their votes meet at the end."
        ),
        "d²(I, J) = Σ wᵢ ‖xᵢ(I) − xᵢ(J)‖²" if joined else "score = Σ wᵢ × votes of descriptor i",
        terms + " + …" * (len(views) > 2),
    )


def kmeans(shown: Walkthrough, now: int) -> Caption:
    worked = ""
    if run := shown.convergence:
        worked = f"Round {now + 1} of {len(run.rounds)}: E = {run.errors[now]:.4f}"
        worked += f", {run.moved[now]:,} changed cluster" * (now > 0)
    return Caption(
        "First level: k-means groups the images by looks",
        "Each image joins its nearest centre, each centre moves to the mean of its images, and "
        "so on until little moves. The dots are a flat view of many dimensions, so clusters "
        "that overlap here are apart there.",
        "E = mean of ‖x − centre(x)‖²",
        worked,
    )


def split(shown: Walkthrough) -> Caption:
    search = search_of(shown)
    hierarchy = search.hierarchy
    sizes = [f"{hierarchy.leaves[leaf].size:,}" for leaf in hierarchy.leaves_of(search.visual)]
    return Caption(
        "Second level: each cluster splits by meaning",
        "Images that look alike can be about different things, so k-means runs again inside each "
        "cluster, now on the tags. A new image has no tags, so each part is represented by the "
        "mean look of its members.",
        "E = mean of ‖tags − centre(tags)‖²,   m = mean of x in the part",
        f"{hierarchy.visual[search.visual].size:,} images = {' + '.join(sizes)}",
    )


def route(shown: Walkthrough) -> Caption:
    search, explanation = search_of(shown), shown.explained.explanation
    leaf, others = search.hierarchy.leaves[search.leaf], len(search.searched) - 1
    return Caption(
        "The image finds its cluster",
        "It goes to the nearest visual centre, and then to the nearest part inside it: "
        f"{main_tags(leaf, shown.explained.tags, 3)}. "
        + (
            f"One wrong turn would lose its true neighbours, so the next {others} are searched too."
            if others
            else "Only that part is searched, which is quick but cannot undo a wrong turn."
        ),
        "visual = argmin ‖x − c‖,   semantic = argmin ‖x − m‖ inside it",
        f"{search.visual + 1} at {search.to_visual[search.visual]:.3f}, then {leaf.name} at "
        f"{search.to_leaves[search.leaf]:.3f}: {search.candidates:,} of "
        f"{explanation.training_images:,} images are searched",
    )


def weights(shown: Walkthrough) -> Caption:
    search, sharpness = search_of(shown), float(shown.settings["sharpness"])
    power = "" if sharpness == 1 else "²" if sharpness == 2 else f"^{sharpness:g}"
    worked = ""
    if len(search.distances) > 1:
        first, second, last = (f"{search.distances[place]:.3f}" for place in (0, 1, -1))
        worked = f"w₂ = (({last} − {second}) / ({last} − {first})){power} = {search.weights[1]:.2f}"
    return Caption(
        "The nearest neighbours vote",
        f"The {len(search.neighbours)} nearest images in the searched clusters each vote for "
        "their own tags. The nearest has a whole vote, the farthest has none, and the bar under "
        "each picture shows what lies between.",
        f"wⱼ = ((dₖ − dⱼ) / (dₖ − d₁)){power}",
        worked,
    )


def fusion(shown: Walkthrough) -> Caption:
    explanation, tags = shown.explained.explanation, shown.explained.tags
    searches, best = explanation.searches, explanation.top[0]
    if len(searches) > 1:
        source = "Each descriptor's votes are added up"
        formula = "score(t) = Σ wᵢ × descriptor i's share of votes for t"
        parts = np.sort([search.weight * search.scores[best] for search in searches])[::-1]
        sums = " + ".join(f"{part:.3f}" for part in parts[:3]) + " + …" * (len(parts) > 3)
    else:
        source = "A tag's score is its share of the neighbours' weight"
        formula = "score(t) = Σ wⱼ [j has t] / Σ wⱼ"
        voted = searches[0].weights @ searches[0].votes[:, best]
        sums = f"{voted:.2f} / {voted / max(searches[0].scores[best], 1e-9):.2f}"
    return Caption(
        "The votes become tags",
        f"{source}, and the five best make the annotation. To let its length vary, take instead "
        f"the tags that reach {float(shown.settings['cutoff']):.0%} of the best score: "
        f"{len(explanation.annotation)} here.",
        formula,
        f"score({tags[best]}) = {sums} = {explanation.scores[best]:.2f}",
    )


def counts(shown: Walkthrough) -> Caption:
    worked = ""
    if shown.curves:
        visual, semantic = shown.curves
        worked = f"The curves suggest {visual.chosen} × {semantic.chosen}; the dashed lines mark "
        worked += "the counts in use"
    return Caption(
        "How many clusters?",
        "More clusters always lower the squared error, so look for the elbow after which it falls "
        "slowly. F1, on images whose own tags are held out, shows what each count costs.",
        "the least count, from the elbow on, whose F1 is close to the best",
        worked,
    )


def scores(shown: Walkthrough) -> Caption:
    worked = ""
    if shown.scores:
        *each, fused = shown.scores
        helped = sum(score.clustered > score.unclustered for score in each)
        worked = f"Clustering helps {helped} of {len(each)}; fused, F1 goes from "
        worked += f"{fused.unclustered:.3f} to {fused.clustered:.3f}"
    return Caption(
        "Does clustering help?",
        "Each descriptor tags held-out images twice: searching everything, and searching only "
        "where its clusters lead. The second is several times shorter, and the bars show its cost.",
        "F1 = 2PR / (P + R), with P and R averaged over tags",
        worked,
    )
