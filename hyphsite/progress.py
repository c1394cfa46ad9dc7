"""The progress bar of commands. No Django."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# It takes a message, and the completed fraction from 0 to 1, or None if that is unknown.
ProgressReporter = Callable[[str, float | None], None]


def ignore_progress(message: str, fraction: float | None) -> None:
    """Discard `message` and `fraction`."""


@contextmanager
def open_progress_bar() -> Iterator[ProgressReporter]:
    """Yield a function that draws a bar on standard error, if that is a terminal. It is erased on exit."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from tqdm import tqdm

    with tqdm(total=100, leave=False, dynamic_ncols=True, bar_format="{desc}") as bar:

        def draw_progress(message: str, fraction: float | None) -> None:
            bar.bar_format = "{desc}" if fraction is None else "{n:3}% |{bar:20}| {desc}"
            bar.n = min(int(100 * (fraction or 0)), 100)
            bar.set_description_str(message)

        yield draw_progress


@contextmanager
def open_step_bar(message: str) -> Iterator[Callable[[int, int], None]]:
    """Like `open_progress_bar`, but for one `message`, and a completed and a total count of steps."""
    with open_progress_bar() as draw_progress:
        draw_progress(message, 0)
        yield lambda completed_count, total_count: draw_progress(message, completed_count / total_count)
