"""The main job with default settings on the real photographs in $BREGMA_DATA.

Needs scikit-image, and `make` first.
"""

import argparse

import numpy as np
from scipy import ndimage
from skimage import data, io, transform

import running

INSIDE = np.s_[20:-20, 20:-20]


def decibels(error):
    return 10 * np.log10(np.mean(error**2))


def shake(number):
    folder = running.data_folder() / "shake"
    photo, sharp = folder / f"photo{number}.png", np.load(folder / f"sharp{number}.npy")
    timed = running.run("sample", {"data": photo, "psf": folder / f"psf{number}.png"})
    before = decibels((io.imread(photo) - sharp)[INSIDE])
    gains = [before - decibels((timed.arrays[name] - sharp)[INSIDE]) for name in ("map", "mean")]
    return f"MAP +{gains[0]:.1f} dB, mean +{gains[1]:.1f} dB, {running.describe(timed)}"


def saturn():
    folder = running.data_folder() / "saturn"
    options = {"data": folder / "saturn.npy", "psf": folder / "saturn_psf.npy"}
    return running.describe(running.run("sample", options))


def large():
    """Not a real blur, but a large one with default settings."""
    scene = transform.resize(data.moon() / 1.0 + data.brick(), (1023, 1023))
    noise = np.random.default_rng(0).normal(0, 2, scene.shape)
    options = {"data": ndimage.gaussian_filter(scene, 2) + noise, "psf": "gaussian:2"}
    return running.describe(running.run("sample", options))


def main():
    others = {"saturn": saturn, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*"12345678", *others])
    for name in parser.parse_args().names:
        print(f"{name}: {others[name]() if name in others else shake(name)}", flush=True)


if __name__ == "__main__":
    main()
