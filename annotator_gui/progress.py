"""The one object through which a long computation reports, and learns that it should stop."""


class Cancelled(Exception):
    """Raised inside a computation whose result is no longer wanted."""


class Progress:
    """Reports to nobody. The command line and the worker each subclass it."""

    def stage(self, title: str, total: int = 0) -> None:
        """Begin `total` steps, or work of unknown length if that is 0."""

    def advance(self, steps: int = 1) -> None:
        """Count finished steps. Raises `Cancelled` once the job has been cancelled."""

    def partial(self, result: object) -> None:
        """Hand over something that can be shown before the final result."""

    def note(self, message: str) -> None:
        """Tell the user a fact about the run, such as which features it chose."""


SILENT = Progress()
