"""Telling a segmentation dataset's masks from its photos."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.images import UnreadableImage, open_image
from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import Problem

SAMPLE = 5  # of each kind of mask, to see whether they are flat
FLAT_SHARE = 0.8  # of a mask's pixels, which are exactly as their neighbours

# The folders of Pascal VOC, COCO and Cityscapes, whose names leave no doubt.
_SURE = re.compile(
    r"segmentation(class|object)\w*|(panoptic|stuff)_(train|val|test)\w*|gt(fine|coarse)"
)
_WORD = (
    r"masks?|seg(mentation)?s?|segmaps?|panoptic|semantic|trimaps?|mattes?|pixelmaps?|labels?"
    r"|labelids|annot|annotations?|ann_dir|gt|ground[-_ ]?truths?"
)
_FOLDER = re.compile(rf"{_SURE.pattern}|(.*[-_ ])?({_WORD})([-_ ].*)?|(train|val|test)annot")
# `1_mask.png` is the mask of `1.jpg` or `1_sat.jpg`, and so is `mask_1.png`.
_MARK = re.compile(rf"[-_.](gt(fine|coarse)_[a-z]+|{_WORD})$|^(mask|seg|gt)[-_]")
_PHOTO_MARK = re.compile(r"[-_.](leftimg8bit|sat|rgb|img|image)$|^(img|image)[-_]")
_ANY_MARK = re.compile(rf"[-_.](gt(fine|coarse)_[a-z]+|{_WORD})\.|/(mask|seg|gt)[-_]")


def without_masks(listing: Listing) -> Listing:
    """The listing, with one problem in place of the masks among its images.

    A mask is named as one, has a photo of the same name, and is made of flat patches. So the
    classes `mask` and `no_mask`, or photos of `labels`, stay.
    """
    if not _speaks_of_masks(listing.images):
        return listing
    suspects, photos = _suspects(listing.images)
    masks: set[str] = set()
    for kind, keys in suspects.items():
        names = list(keys)
        if 2 * sum(key in photos for key in keys.values()) > len(keys):
            sample = names[:: len(names) // SAMPLE + 1]
            if _SURE.search(kind) or 2 * sum(_is_flat(listing.root / n) for n in sample) > len(
                sample
            ):
                masks.update(names)
    if not masks:
        return listing
    left_out = [name for name in listing.images if name in masks]
    cause = f"{counted(len(masks), 'segmentation mask')} left out; the photos are opened"
    return replace(
        listing,
        images=[name for name in listing.images if name not in masks],
        problems=[*listing.problems, Problem(some_of(left_out), cause)],
    )


def _speaks_of_masks(images: list[str]) -> bool:
    """A quick look at all the names together, which spares most datasets a look at each."""
    # Without their digits, most names are alike.
    joined = os.fsencode("\0".join(images)).translate(None, b"0123456789")
    shapes = os.fsdecode(b"/".join(set(joined.split(b"\0")))).lower()
    folders = {level for level in shapes.split("/") if "." not in level[-5:]}
    return any(map(_FOLDER.fullmatch, folders)) or bool(_ANY_MARK.search(f"/{shapes}"))


def _suspects(images: list[str]) -> tuple[dict[str, dict[str, str]], set[str]]:
    """For each folder or mark that speaks of masks, its names with their keys; and the rest's keys.

    A key is what a mask's name has in common with its photo's.
    """
    paths = [name.lower().split("/") for name in images]
    # A folder that holds everything, such as `people_segmentation`, tells nothing apart.
    shared = next(
        (n for n, level in enumerate(zip(*paths, strict=False)) if len(set(level)) > 1), 0
    )
    folders = {tuple(path[shared:-1]) for path in paths}
    kinds = {levels: "/".join(filter(_FOLDER.fullmatch, levels)) for levels in folders}
    suspects: dict[str, dict[str, str]] = defaultdict(dict)
    photos = set()
    for name, path in zip(images, paths, strict=True):
        stem = path[-1].rpartition(".")[0] or path[-1]
        mark = _MARK.search(stem)
        key = _PHOTO_MARK.sub("", _MARK.sub("", stem) if mark else stem)
        if kind := kinds[tuple(path[shared:-1])] + (mark[0] if mark else ""):
            suspects[kind][name] = key
        else:
            photos.add(key)
    return suspects, photos


def _is_flat(path: Path) -> bool:
    try:
        with open_image(path) as image:
            size = min(image.width, 256), min(image.height, 256)
            pixels = np.atleast_3d(np.asarray(image.resize(size, Image.Resampling.NEAREST)))
    except UnreadableImage:
        return False
    same = (pixels[:, 1:] == pixels[:, :-1]).all(axis=2)
    return same.sum() >= FLAT_SHARE * same.size
