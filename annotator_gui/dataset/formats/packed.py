"""Telling the user that a dataset's pictures are inside Parquet files, and what to do about it."""

from dataclasses import dataclass, field
from pathlib import Path

from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import Problem, UserError

PACKED = "its pictures are inside it: take them out with `annotator unpack`"


class PackedPictures(UserError):
    """A folder has Parquet files and no images. The window offers to unpack them."""


@dataclass
class Unpacked:
    """What `unpacking.unpack` made."""

    folder: Path
    images: int = 0
    problems: list[Problem] = field(default_factory=list)  # what it had to leave out


def check_not_packed(listing: Listing) -> None:
    if not listing.images and listing.others_by_suffix.get(".parquet"):
        raise PackedPictures(
            f"There are no images in {listing.root}, but its Parquet files may hold them. "
            "Take them out with `annotator unpack FOLDER --out NEW_FOLDER`."
        )
