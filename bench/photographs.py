"""The main job with default settings on the real photographs in $BREGMA_DATA."""

import argparse

import numpy as np
from skimage import io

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*"12345678", "saturn"])
    for name in parser.parse_args().names:
        print(f"{name}: {saturn() if name == 'saturn' else shake(name)}", flush=True)


if __name__ == "__main__":
    main()
