"""Results that a release has stored must open, whole, in every later one. Never renew them."""

import json
from pathlib import Path

import numpy as np
import pytest

import bregma as bg

FOLDERS = sorted((Path(__file__).parents[1] / "stored").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_result_opens_and_its_run_repeats(bregma, folder, tmp_path):
    post = bg.load(folder)
    assert post.summary.items() >= json.loads((folder / "summary.json").read_text()).items()
    for name in ("map", "mean", "std", "lower", "upper", "ess", "trace", "draws"):
        assert np.array_equal(getattr(post, name), np.load(folder / f"{name}.npy"))
    bregma("map", "--config", folder / "config.json", "-o", tmp_path / "again")
    objective = bg.load(tmp_path / "again").summary["objective"]
    assert objective == pytest.approx(post.summary["objective"], rel=2e-4)
