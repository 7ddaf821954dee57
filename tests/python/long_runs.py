"""Small jobs for every sampler, and the comparison of two folders of results."""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np

CHECKPOINT = "checkpoint.bregma"
EVERY_STEP = os.environ | {"BREGMA_CHECKPOINT_SECONDS": "0"}

rng = np.random.default_rng(0)


def noisy(*shape):
    image = np.kron(rng.uniform(2, 20, shape), np.ones((4, 4)))
    return image + rng.normal(size=image.shape)


IMAGE, SIGNAL, STACK = noisy(4, 5), noisy(1, 3)[0], noisy(5, 3, 3)
MATRIX = rng.normal(size=(10, 36))
GIVEN = {"sigma": 1, "lambda": 0.5}
BLUR = {"data": IMAGE, "psf": "box:3", **GIVEN}
SHORT = {"data": SIGNAL, "ess": 30, "chains": 4, **GIVEN}
QUESTIONS = {"region": (IMAGE > 10) + 1.0, "exceed": 10, "scales": 4, "edges": True, "keep": 20}

MODELS = {
    "tiles": BLUR | QUESTIONS,
    "lines": BLUR | {"sigma": 0.1, "lambda": 0.1, "ess": 100},
    "automatic": {"data": IMAGE, "psf": "box:3", "boundary": "reflect", "ess": 100},
    "bounds": BLUR | {"bounds": "4:16", "chains": 5, "ess": 100},
    "slice": BLUR | {"p": 1.5, "chains": 20, "ess": 100},
    "wavelets": BLUR | {"prior": "wavelet", "levels": 2, "boundary": "periodic", "ess": 100},
    "power": BLUR | {"q": 2, "lambda": 0.001, "ess": 100},
    "counts": {"data": np.round(abs(IMAGE)), "noise": "poisson", "lambda": 0.5, "ess": 100},
    "matrix": {"data": MATRIX.sum(1), "matrix": MATRIX, "shape": "6x6", "ess": 30, **GIVEN},
    "hierarchical": {"data": SIGNAL, "sigma": 1, "prior": "hierarchical", "on": "gradient"},
    "sensors": {"data": 9 * MATRIX[:, 0], "matrix": MATRIX, "sigma": 1, "ess": 50}
    | {"prior": "hierarchical", "group": 3},
    **{name: SHORT | {"sampler": name} for name in ("hmc", "mh", "pxmala", "myula", "skrock")},
    "split": BLUR | {"sampler": "split", "ess": 100},
    "visibilities": {"data": MATRIX[:, :2], "uv": MATRIX[:, 2:4], "shape": 8, "ess": 100, **GIVEN}
    | {"prior": "wavelet", "levels": 2, "coarse": "penalised"},
    "stack": {"data": STACK, "psf": "box:3", "stack": True, "ess": 100, "keep": 2},
}


def arguments(folder, options):
    """Saves the arrays among the options in the folder, and gives the command's words."""
    words = []
    for name, value in {"threads": 1, **options}.items():
        if isinstance(value, np.ndarray):
            np.save(folder / f"{name}.npy", value)
        word = str(folder / f"{name}.npy" if isinstance(value, np.ndarray) else value)
        words += [word] if name == "data" else [f"--{name}", word][: 1 if value is True else 2]
    return [*words, "--quiet"]


def start(bregma, *words, env=EVERY_STEP):
    return subprocess.Popen(
        [bregma.program, *map(str, words)], env=env, stderr=subprocess.PIPE, text=True
    )


def summary_of(folder, without=("seconds",)):
    def strip(pairs):
        return {key: value for key, value in pairs if key not in without}

    return json.loads(Path(folder, "summary.json").read_text(), object_pairs_hook=strip)


def assert_same(folder, reference, without=("seconds",)):
    assert {path.name for path in folder.iterdir()} == {path.name for path in reference.iterdir()}
    for path in reference.glob("*.npy"):
        assert (folder / path.name).read_bytes() == path.read_bytes(), path.name
    assert summary_of(folder, without) == summary_of(reference, without)


def assert_same_posterior(folder, reference):
    """The means differ by their Monte Carlo errors, and the spreads agree."""
    a, b = (
        {name: np.load(one / f"{name}.npy") for name in ("mean", "std", "ess")}
        for one in (folder, reference)
    )
    z = (a["mean"] - b["mean"]) / (b["std"] * np.sqrt(1 / a["ess"] + 1 / b["ess"]))
    assert np.sqrt(np.mean(z**2)) < 1.8
    assert abs(np.median(a["std"] / b["std"]) - 1) < 0.1


def sections(content):
    """Each section's name, and where its bytes begin and end, as docs/long-runs.md describes."""
    place = 16
    while place < len(content) - 8:
        name, kind, rows, cols = struct.unpack_from("<96s3Q", content, place)
        size = rows * cols * (1, 2, 4, 8, 4, 8)[kind]
        yield name.rstrip(b"\0").decode(), place + 120, place + 120 + size
        place += 120 + size + -size % 8
