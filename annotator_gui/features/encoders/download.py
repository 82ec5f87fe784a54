"""Fetches an encoder from the Hugging Face hub: the app's one use of the network."""

import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import (
    HfHubHTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
)
from tqdm import tqdm

from annotator_gui.errors import UserError
from annotator_gui.features.encoders.weights import Checkpoint
from annotator_gui.progress import SILENT, Cancelled, Progress


def download(checkpoint: Checkpoint, progress: Progress = SILENT) -> Path:
    """The folder of the copy in the hub's cache. Progress counts megabytes."""
    progress.stage(f"Downloading {checkpoint.title} (MB)", checkpoint.megabytes)
    meter = _meter(progress)
    for name in checkpoint.files:
        try:
            with _without_reporting():
                file = hf_hub_download(
                    checkpoint.repository,
                    name,
                    revision=checkpoint.revision,
                    token=False,
                    tqdm_class=meter,
                )
        except Cancelled:
            raise
        except Exception as error:  # the hub, its HTTP client and the proxy's share no other base
            raise UserError(f"{checkpoint.title} was not downloaded: {_cause(error)}.") from error
        # A download that was killed leaves its part behind, and the hub never resumes one.
        blobs = Path(str(file)).parents[2] / "blobs"
        for part in blobs.glob(f"{checkpoint.files[name].sha256}*.incomplete"):
            part.unlink(missing_ok=True)
    return Path(str(file)).parent


@contextmanager
def _without_reporting() -> Iterator[None]:
    """Have the hub's client fetch the files and do nothing else, whatever the environment says.

    By default it asks which programs to look for and names those that it finds, and its Xet
    transport sends statistics and keeps logs. A caller's own use of the hub is left as it was.
    """
    before = constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET
    constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_XET = True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET = before


def _cause(error: Exception) -> str:
    refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
    if isinstance(refusal, HfHubHTTPError):
        return f"the Hugging Face hub answered with error {refusal.response.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    proxies = urllib.request.getproxies()
    variables = [f"{kind.upper()}_PROXY" for kind in ("all", "https", "http") if kind in proxies]
    if variables and not constants.HF_HUB_OFFLINE:
        # The error's own text is left out, since it may quote the proxy's password.
        return (
            "the Hugging Face hub cannot be reached through the proxy. Check that "
            f"{' or '.join(variables)} names a working http, https, socks5 or socks5h proxy"
        )
    if isinstance(error, LocalEntryNotFoundError | OfflineModeIsEnabled):
        return "the Hugging Face hub cannot be reached. Check your connection"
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
