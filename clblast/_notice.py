"""A passing line that explains the pause of a first call, which compiles kernels."""

import os
import sys
import threading

_TEXT = "clblast: compiling kernels for this device; later calls are quick"
_SECONDS = 1.0  # of silence before it


def is_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def is_interactive() -> bool:
    return is_notebook() or (sys.stderr is not None and sys.stderr.isatty())


class Notice(threading.Thread):
    """Shows the line unless it is closed first, and takes it away when it is."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._is_closed = threading.Event()

    def run(self) -> None:
        if not self._is_closed.wait(_SECONDS):
            print(_TEXT, end="", file=sys.stderr, flush=True)
            self._is_closed.wait()
            print(f"\r{' ' * len(_TEXT)}\r", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        self._is_closed.set()
        self.join()


def open_notice() -> Notice | None:
    if not is_interactive() or os.environ.get("TQDM_DISABLE"):
        return None
    notice = Notice()
    notice.start()
    return notice
