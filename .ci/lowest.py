"""Installs the lowest version that pyproject.toml allows of each dependency, and runs the manual's
examples on them."""

import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    python = str(Path(folder, "bin", "python"))
    uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run(
        [
            *uv,
            "pip",
            "install",
            "--python",
            python,
            "--resolution",
            "lowest-direct",
            "-e",
            ".[test]",
        ],
        check=True,
    )
    subprocess.run(
        [
            python,
            "-m",
            "pytest",
            "-q",
            "-n",
            "auto",
            "tests/test_docs.py",
            "tests/test_workflow.py",
        ],
        check=True,
    )
