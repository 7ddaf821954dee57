"""Shared by the tests that install Bregma."""

import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, expect=0, cwd=None, **environment):
    """Gives standard output and error together. `expect=None` accepts any exit status."""
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=600,
        check=False,
    )
    assert expect is None or done.returncode == expect, done.stdout
    return done.stdout


def install_library(prefix):
    """Installs what `make` built. Gives the folder of libraries."""
    run("cmake", "--install", ROOT / "build", "--prefix", prefix)
    (library,) = prefix.rglob("libbregma.so")
    return library.parent


def compile_c(source, program, libraries):
    flags = run(
        "pkg-config", "--cflags", "--libs", "bregma", PKG_CONFIG_PATH=libraries / "pkgconfig"
    )
    strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("cc", *strict, source, *shlex.split(flags), f"-Wl,-rpath,{libraries}", "-o", program)
