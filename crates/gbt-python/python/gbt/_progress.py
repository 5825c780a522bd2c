"""Showing how training goes, in a terminal, a notebook or a log."""

import html
import shutil
import sys
import time
from typing import Any, TypeAlias

# As (set, metric, value).
Latest: TypeAlias = list[tuple[str, str, float]]

_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.1


def _scores(latest: Latest) -> list[str]:
    return [f"{name}-{metric}: {value:.5g}" for name, metric, value in latest]


class Progress:
    """A line for every so many rounds, and for the last."""

    def __init__(self, every: int) -> None:
        self._every = every
        self._unshown: tuple[int, int, Latest] | None = None

    def update(self, index: int, total: int, latest: Latest) -> None:
        self._unshown = index, total, latest
        if self._is_due(index):
            self._flush()

    def close(self) -> None:
        self._flush()

    def _flush(self) -> None:
        if self._unshown:
            self._show(*self._unshown)
        self._unshown = None

    def _is_due(self, index: int) -> bool:
        return index % self._every == 0

    def _show(self, index: int, total: int, latest: Latest) -> None:
        print(f"[{index}]", *_scores(latest), sep="  ", file=sys.stderr)


class _Bar(Progress):
    """One line that is drawn over and over."""

    def __init__(self) -> None:
        super().__init__(1)
        self._drawn_at: float | None = None
        self._started_at = time.monotonic()

    def _is_due(self, index: int) -> bool:
        return self._drawn_at is None or time.monotonic() - self._drawn_at >= _REDRAW_SECONDS

    def _show(self, index: int, total: int, latest: Latest) -> None:
        now = time.monotonic()
        parts = [f"{index + 1}/{total}", f"{now - self._started_at:.1f} s", *_scores(latest)]
        self._draw((index + 1) / total, "  ".join(parts))
        self._drawn_at = now

    def _draw(self, share: float, text: str) -> None:
        raise NotImplementedError


class _TerminalBar(_Bar):
    def _draw(self, share: float, text: str) -> None:
        line = f"[{'#' * round(share * _BAR_WIDTH):{_BAR_WIDTH}}] {text}"
        # A line that wrapped could not be drawn over.
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{line[:width]:{width}}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        super().close()
        if self._drawn_at is not None:
            print(file=sys.stderr)


class _NotebookBar(_Bar):
    _handle: Any = None

    def _draw(self, share: float, text: str) -> None:
        markup = f'<progress value="{share:.3f}"></progress> <code>{html.escape(text)}</code>'
        forms = {"text/html": markup, "text/plain": text}
        if self._handle is None:
            self._handle = sys.modules["IPython"].display.display(forms, raw=True, display_id=True)
        else:
            self._handle.update(forms, raw=True)


def progress(verbose: bool | int) -> Progress | None:
    """True asks for a bar, or for every round's line where a bar cannot be redrawn."""
    if verbose is not True:
        return Progress(verbose) if verbose else None
    if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return _NotebookBar()
    return _TerminalBar() if sys.stderr and sys.stderr.isatty() else Progress(1)
