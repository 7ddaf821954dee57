"""Non-negative TV reconstructions of measured scans, scored against their publishers' references.

Needs scikit-image, and $BREGMA_DATA with the folders walnut and htc; run it after `make`. The
walnut is scored by its correlation within 150 pixels of the axis, and the discs by the Matthews
correlation after Otsu's threshold.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
from scipy import io
from skimage import filters, transform

import bregma as bg

DATA = Path(os.environ["BREGMA_DATA"])


def walnut(views, sigma=None, weight=None):
    scan = bg.Scan(DATA / "walnut/scan.json", angles_deg=np.arange(0, 360, 3)[views])
    y = np.load(DATA / "walnut/sinogram.npy")[views]
    inside = np.hypot(*(np.indices((328, 328)) - 163.5)) < 150
    reference = np.load(DATA / "walnut/reference.npy")[inside]
    model = bg.Model(y, scan, bg.Gaussian(sigma), bg.TV(weight), nonneg=True)
    return model, lambda x: np.corrcoef(x[inside], reference)[0, 1]


def disc(letter, side):
    views = slice(0, 720, 36)
    name = DATA / f"htc/htc2022_t{letter}_full"
    y = io.loadmat(f"{name}.mat", simplify_cells=True)["CtDataFull"]["sinogram"][views]
    grid = {"shape": side, "pixel_size": 0.148322 * 512 / side}
    scan = bg.Scan(DATA / "htc/scan.json", angles_deg=np.arange(721)[views] / 2, **grid)
    picture = np.atleast_3d(bg.read(f"{name}_recon_fbp_seg.png"))[..., 0]
    solid = transform.downscale_local_mean(picture > 0, 512 // side) > 0.5

    def score(x):
        return np.corrcoef((x > filters.threshold_otsu(x)).ravel(), solid.ravel())[0, 1]

    return bg.Model(y, scan, nonneg=True), score


WALNUTS = {"120 views": slice(None), "20 views": slice(None, None, 6), "90 degrees": slice(31)}
CASES = {f"walnut, {name}, given": (walnut, views, 250, 0.004) for name, views in WALNUTS.items()}
CASES |= {f"walnut, {name}, automatic": (walnut, views) for name, views in WALNUTS.items()}
CASES |= {
    f"disc {letter}, 20 views, {side} pixels, automatic": (disc, letter, side)
    for side in (256, 512)
    for letter in "ab"
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="run only the cases named with these")
    parser.add_argument("--save", type=Path, help="keep the results in this folder")
    arguments = parser.parse_args()
    print(f"{'':42}   MAP    FBP     sigma    lambda  iterations  CPU seconds")
    for name, (pose, *settings) in CASES.items():
        if arguments.words in name:
            model, score = pose(*settings)
            start = time.process_time()
            result = model.map(progress=False)
            seconds, summary = time.process_time() - start, result.summary
            print(
                f"{name:42}{score(result.x):6.3f}{score(result.fbp):7.3f}{summary['sigma']:10.3g}"
                f"{summary['lambda']:10.3g}{summary['map']['iterations']:12}{seconds:13.1f}",
                flush=True,
            )
            if arguments.save:
                result.save(arguments.save / name, force=True)


if __name__ == "__main__":
    main()
