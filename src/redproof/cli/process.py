"""The `redproof` process: its garbage collector, its signals and its exit."""

from __future__ import annotations

import gc
import os
import signal
import sys
from typing import NoReturn


def run() -> NoReturn:
    # A run makes many short-lived objects and few cycles, so frequent collections are wasted.
    gc.set_threshold(100_000, 20, 100)
    # Imported here, since loading them is where most of those collections would fall.
    from redproof.cli.log_commands import guard_output
    from redproof.cli.main import main

    # asyncio's own handler would wait for the next `await`, and a long preflight has none.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    guard_output()
    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    gc.freeze()
    sys.exit(code)


def _interrupt(number: int, frame: object) -> NoReturn:
    raise KeyboardInterrupt
