"""The command lines that repeat a step in a terminal."""

import os
import shlex
import subprocess
from typing import Any


def flags(**options: Any) -> list[str]:
    """Options as words. A list repeats its flag; what is false or empty is left out."""
    words = []
    for name, values in options.items():
        for value in values if isinstance(values, list | tuple) else [values] if values else []:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


def command(*words: object) -> str:
    """Quoted for the user's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(
        ["owlnets", *map(str, words)]
    )
