"""The failures that users can put right."""

from dataclasses import dataclass


class UserError(Exception):
    """Stops a job. Shown as one line that names the cause, never as a traceback."""


@dataclass(frozen=True)
class Problem:
    """Something that was skipped while the rest carried on."""

    where: str  # an image's name, or "labels.csv, line 7"
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"
