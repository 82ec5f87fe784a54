"""Fetches an encoder from the Hugging Face hub: the app's one use of the network."""

import threading
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    HfHubHTTPError,
    HTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
)
from tqdm import tqdm

from annotator_gui.errors import UserError
from annotator_gui.features.encoders.weights import Checkpoint
from annotator_gui.progress import SILENT, Progress


def download(checkpoint: Checkpoint, progress: Progress = SILENT) -> Path:
    """The folder of the copy in the hub's cache. Progress counts megabytes."""
    progress.stage(f"Downloading {checkpoint.title} (MB)", checkpoint.megabytes)
    meter = _meter(progress)
    for name in checkpoint.files:
        try:
            file = hf_hub_download(
                checkpoint.repository,
                name,
                revision=checkpoint.revision,
                token=False,
                tqdm_class=meter,
            )
        except (OSError, HTTPError, RuntimeError) as error:
            raise UserError(f"{checkpoint.title} was not downloaded: {_cause(error)}.") from error
        # A download that was killed leaves its part behind, and the hub never resumes one.
        blobs = Path(str(file)).parents[2] / "blobs"
        for part in blobs.glob(f"{checkpoint.files[name].sha256}*.incomplete"):
            part.unlink(missing_ok=True)
    return Path(str(file)).parent


def _cause(error: Exception) -> str:
    refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
    if isinstance(refusal, HfHubHTTPError):
        return f"the Hugging Face hub answered with error {refusal.response.status_code}"
    if isinstance(error, LocalEntryNotFoundError | OfflineModeIsEnabled):
        return "the Hugging Face hub cannot be reached. Check your connection"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return "the connection broke. Try again"


def _meter(progress: Progress) -> type[tqdm]:
    """A progress bar class, as the hub wants one, that reports to `progress` and draws nothing."""
    received = 0

    class Meter(tqdm):
        monitor_interval = 0

        def __init__(self, *_: Any, **__: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal received
            before, received = received, received + int(n or 0)
            progress.advance(max(0, round(received / 1e6) - round(before / 1e6)))

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these, the hub opens a second bar and each byte is counted twice."""

        set_transfer_postfix_str = update_transfer

    Meter.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
    return Meter
