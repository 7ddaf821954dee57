"""Shows progress on standard error."""

import contextlib
import math
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

_BAR_WIDTH = 24


class Progress(NamedTuple):
    """`fraction` and `seconds_left` are of the present stage, and NaN while unknown."""

    stage: str
    fraction: float
    seconds: float
    seconds_left: float

    def __str__(self) -> str:
        if math.isnan(self.fraction):
            text = f"{self.stage}, {self.seconds:.0f} s so far"
        else:
            fraction = min(max(self.fraction, 0), 1)
            text = f"{self.stage} [{'#' * int(fraction * _BAR_WIDTH):{_BAR_WIDTH}}] {fraction:.0%}"
        if math.isfinite(self.seconds_left):
            minutes, seconds = divmod(math.ceil(self.seconds_left), 60)
            text += f", {minutes}:{seconds:02} left"
        return text


Listener = Callable[[Progress], object]


def _is_watched() -> bool:
    in_notebook = any(kind.__module__.startswith("ipykernel") for kind in type(sys.stderr).__mro__)
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


@contextlib.contextmanager
def listener(progress: bool | Listener | None) -> Iterator[Listener]:
    """What the argument `progress` asks for. A line that it draws is erased afterwards."""
    drawn = _is_watched() if progress is None else progress
    width = 0

    def draw(state: Progress) -> None:
        nonlocal width
        if drawn:
            # A carriage return cannot undo a wrapped line.
            text = str(state)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:{width}}", end="", file=sys.stderr, flush=True)
            width = len(text)

    try:
        yield progress if callable(progress) else draw
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
