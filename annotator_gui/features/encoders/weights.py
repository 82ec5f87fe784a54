"""The publishers' files: which they are, and where on this machine they lie. Quick to import."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.errors import UserError
from annotator_gui.features.encoders.tensor_file import TensorFile
from annotator_gui.features.encoders.transformer import HEAD_SIZE
from annotator_gui.locations import data_folder, replacing

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
WORDS = "text_model.embeddings.token_embedding.weight"


@dataclass(frozen=True)
class Published:
    size: int
    sha256: str


@dataclass(frozen=True)
class Checkpoint:
    name: str  # as given to --features
    title: str
    repository: str
    revision: str
    files: dict[str, Published]
    stem: str  # the tensor that embeds patches, by which the architecture is recognised
    patch: int  # its side in pixels
    parts: tuple[str, ...]  # tensors that its relatives lack
    words: int = 0  # in its text model, if it has one

    @property
    def megabytes(self) -> int:
        return round(sum(file.size for file in self.files.values()) / 1e6)


SIGLIP = Checkpoint(
    "siglip",
    "SigLIP",
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    {
        TOKENIZER: Published(
            2_399_357, "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"
        ),
        WEIGHTS: Published(
            812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
        ),
    },
    "vision_model.embeddings.patch_embedding",
    16,
    ("vision_model.head.probe", "vision_model.encoder.layers.0.self_attn.q_proj.weight"),
    words=32_000,
)
SIGLIP2 = replace(
    SIGLIP,
    name="siglip2",
    title="SigLIP 2",
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files={
        TOKENIZER: Published(
            34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"
        ),
        WEIGHTS: Published(
            1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
        ),
    },
    words=256_000,
)
DINOV2 = Checkpoint(
    "dinov2",
    "DINOv2",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {
        WEIGHTS: Published(
            88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
        )
    },
    "embeddings.patch_embeddings.projection",
    14,
    (
        "encoder.layer.0.attention.attention.query.weight",
        "encoder.layer.0.layer_scale1.lambda1",
        "encoder.layer.0.mlp.fc1.weight",
    ),
)
CHECKPOINTS = {each.name: each for each in (SIGLIP2, SIGLIP, DINOV2)}  # the more accurate first
WITH_TEXT = [name for name, each in CHECKPOINTS.items() if each.words]


def find(checkpoint: Checkpoint) -> Path | None:
    """The folder that holds the checkpoint's weights. Never uses the network."""
    return chosen_folder(checkpoint) or downloaded_folder(checkpoint)


def downloaded_folder(checkpoint: Checkpoint) -> Path | None:
    """The complete copy in the hub's cache, which other programs share."""
    # The hub's own lookup imports its HTTP client, which would hold up the window's start.
    from huggingface_hub import constants

    repository = f"models--{checkpoint.repository.replace('/', '--')}"
    folder = Path(constants.HF_HUB_CACHE, repository, "snapshots", checkpoint.revision)
    complete = all(
        (folder / name).is_file() and (folder / name).stat().st_size == file.size
        for name, file in checkpoint.files.items()
    )
    return folder if complete else None


def verify(checkpoint: Checkpoint, downloaded: Path) -> None:
    """Refuse a download that differs from what was published."""
    for name, published in checkpoint.files.items():
        file = downloaded / name
        digest = fingerprints([file])[0]
        if not digest:
            raise UserError(f"{file} cannot be read.")
        if not published.sha256.startswith(digest):
            # Otherwise the hub would hand the same bad copy back for ever.
            file.resolve().unlink(missing_ok=True)
            file.unlink(missing_ok=True)
            raise UserError(
                f"The download of {checkpoint.title} was damaged and has been removed. Try again."
            )


def chosen_folder(checkpoint: Checkpoint) -> Path | None:
    try:
        folder = Path(json.loads(_choice_file(checkpoint).read_bytes()))
    except (OSError, ValueError):
        return None
    return folder if (folder / WEIGHTS).is_file() else None


def reads_text(folder: Path) -> bool:
    """Whether it holds SigLIP's text model, which a classifier leaves out of what it saves."""
    return (folder / TOKENIZER).is_file() and WORDS in TensorFile(folder / WEIGHTS).shapes


def choose_folder(folder: Path) -> Checkpoint:
    """From now on, take the weights of whichever encoder `folder` holds from there."""
    if not (folder / WEIGHTS).is_file():
        raise UserError(f"{folder} has no {WEIGHTS}.")
    shapes = TensorFile(folder / WEIGHTS).shapes
    # The two SigLIPs differ only in their words. Without those it makes no odds which it is.
    siglip = SIGLIP if shapes.get(WORDS, [0])[0] <= SIGLIP.words else SIGLIP2
    checkpoint = next((c for c in (siglip, DINOV2) if f"{c.stem}.weight" in shapes), None)
    if checkpoint is None:
        raise UserError(f"{folder / WEIGHTS} holds neither SigLIP nor DINOv2.")
    if not _fits(checkpoint, shapes):
        raise UserError(
            f"{folder} holds a variant of {checkpoint.title} that is built differently from "
            f"{checkpoint.repository}, and cannot be run."
        )
    if WORDS in shapes and not (folder / TOKENIZER).is_file():
        raise UserError(f"{folder} has no {TOKENIZER}, which {checkpoint.title} needs.")
    with replacing(_choice_file(checkpoint)) as draft:
        draft.write_text(json.dumps(str(folder.resolve())))
    return checkpoint


def forget_folder(checkpoint: Checkpoint) -> None:
    _choice_file(checkpoint).unlink(missing_ok=True)


def _fits(checkpoint: Checkpoint, shapes: dict[str, list[int]]) -> bool:
    """False for relatives that would load, but give wrong vectors."""
    width, *kernel = shapes[f"{checkpoint.stem}.weight"]
    words = shapes.get(WORDS, [0])[0]
    return (
        width % HEAD_SIZE == 0
        and kernel == [3, checkpoint.patch, checkpoint.patch]
        and all(part in shapes for part in checkpoint.parts)
        and (checkpoint is not SIGLIP2 or words == SIGLIP2.words)
        and "embeddings.register_tokens" not in shapes
    )


def _choice_file(checkpoint: Checkpoint) -> Path:
    return data_folder() / f"{checkpoint.name}-folder.json"
