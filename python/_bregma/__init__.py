"""Holds the compiled library and command.

It stands apart from the package `bregma` so that the command starts without importing NumPy.
"""

import os
import sys


def locate(name: str) -> str:
    # An editable install keeps the sources and the compiled files in different folders.
    for folder in __path__:
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            return path
    raise ImportError(f"{name} has not been built: run make, or pip install .")


def run_command() -> None:
    """Becomes the command, which so gets the signals and sets the exit status itself."""
    os.execv(locate("bregma"), ["bregma", *sys.argv[1:]])
