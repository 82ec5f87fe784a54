"""What passes between the window and a worker process."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from typing import Any, Literal

from annotator_gui.cache import Vanished


@dataclass(frozen=True)
class Request:
    number: int
    catch_up: list[
        tuple[Callable[..., None], tuple[Any, ...]]
    ]  # calls on the `WorkerContext`, first
    task: Callable[..., Any]
    arguments: tuple[Any, ...]
    patient: bool  # whether the task may stop to compute many images' features


ReplyKind = Literal[
    "status",
    "partial",
    "note",
    "result",
    "failure",
    "cancelled",
    "features missing",  # the value is their name
    "lost",  # a message named a cache file that has since been deleted
    "garbled",  # a message could not be pickled or unpickled; the value is a `Failure`
]


@dataclass(frozen=True)
class Reply:
    kind: ReplyKind
    value: Any = None


@dataclass(frozen=True)
class ProgressReport:
    """What a job is doing, and how far it has come."""

    title: str
    done: int = 0
    total: int = 0  # 0 where the length is unknown
    seconds_left: float | None = None

    def __str__(self) -> str:
        """As in "Encoding: 1,204 / 4,999 · 4 min left"."""
        text = f"{self.title}: {self.done:,} / {self.total:,}" if self.total else f"{self.title}…"
        if (left := self.seconds_left) is None:
            return text
        if left < 90:
            return f"{text} · {max(1, round(left))} s left"
        return f"{text} · {f'{left / 60:.0f} min' if left < 5400 else f'{left / 3600:.1f} h'} left"


@dataclass(frozen=True)
class Failure:
    message: str
    error: Exception | None = None  # a `UserError`, which may carry more than its message
    details: str = ""  # the traceback of an unexpected error


class Undelivered(Exception):
    """A message did not cross the pipe, though the pipe still works."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply  # what to tell the window


def send(pipe: Connection, message: Request | Reply) -> None:
    what = "A job's arguments" if isinstance(message, Request) else "A job's result"
    with _explaining(f"{what} cannot be pickled"):
        data = ForkingPickler.dumps(message)
    pipe.send_bytes(data)


def receive(pipe: Connection) -> Any:
    data = pipe.recv_bytes()
    with _explaining("A job's arguments or result cannot be unpickled"):
        return ForkingPickler.loads(data)


@contextmanager
def _explaining(trouble: str) -> Iterator[None]:
    try:
        yield
    except Vanished as error:
        raise Undelivered(Reply("lost")) from error
    except Exception as error:
        message = f"{trouble}: {type(error).__name__}: {error}"
        failure = Failure(message, details=traceback.format_exc())
        raise Undelivered(Reply("garbled", failure)) from error
