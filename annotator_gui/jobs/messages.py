"""What passes between the window and a worker process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Request:
    number: int
    catch_up: list[tuple[Callable[..., None], tuple[Any, ...]]]  # calls on the workbench, first
    task: Callable[..., Any]
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Reply:
    # "lost": the request, or a reply to it, named a cache file that has since been deleted.
    kind: Literal["status", "partial", "note", "result", "failure", "cancelled", "lost"]
    value: Any = None


@dataclass(frozen=True)
class Status:
    title: str
    done: int = 0
    total: int = 0  # 0 where the length is unknown
    seconds_left: float | None = None

    def __str__(self) -> str:
        """As in "Encoding 1,204 / 4,999 · 4 min left"."""
        text = f"{self.title} {self.done:,} / {self.total:,}" if self.total else f"{self.title}…"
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
