"""Every kind of job with default settings, and every reader: where is the worst gap?

Needs the environment of `make bench`. The library's own clock is what a C program would see.
"""

import argparse
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

import bregma as bg
import running
from survey_cases import CASES

FORMATS = ("npy", "npz", "tif", "fits", "nii", "mat", "png", "csv")


def in_python(job, options):
    options = {name.replace("-", "_"): value for name, value in options.items()}
    run = {name: options.pop(name) for name in ("sampler", "max_seconds") if name in options}
    scan = bg.Scan(options.pop("scan")) if "scan" in options else None
    noise, prior = options.pop("noise", None), options.pop("prior", None)
    if "lambda" in options:
        options["lambda_"] = options.pop("lambda")
    parts = options.pop("data"), scan, bg.Noise(noise=noise), bg.Prior(prior=prior)
    getattr(bg.Model(*parts, **options), job)(progress=False, **run)


def figures(job, options, python):
    if job == "map" and "sampler" in options:
        return [""] * (2 + python)
    run = running.run(job, options)
    whole = f"{run.seconds:.2f}" + ("" if run.summary["converged"] else ", **short**")
    cells = [whole, f"{run.summary['seconds']:.2f}"]
    return cells + [f"{running.timed(in_python, job, options)[0]:.2f}"] if python else cells


def survey_jobs(names, side, limit, python):
    ways = ("command", "C", "Python")[: 2 + python]
    running.table(f"{side}²", *(f"`{job}`, {way}" for job in ("map", "sample") for way in ways))
    for name in names:
        options = CASES[name](side) | {"max-seconds": limit}
        running.row(name, *figures("map", options, python), *figures("sample", options, python))


def save(path, image):
    """By the packages that users have."""
    import nibabel
    import tifffile
    from astropy.io import fits
    from PIL import Image
    from scipy import io

    writers = {
        "npy": lambda: np.save(path, image),
        "npz": lambda: np.savez_compressed(path, image),
        "tif": lambda: tifffile.imwrite(path, image),
        "fits": lambda: fits.writeto(path, image),
        "nii": lambda: nibabel.save(nibabel.Nifti1Image(image, np.eye(4)), path),
        "mat": lambda: io.savemat(path, {"image": image}),
        "png": lambda: Image.fromarray(image.astype(np.uint16)).save(path),
        "csv": lambda: np.savetxt(path, image, "%.6g", ","),
    }
    writers[path.suffix[1:]]()


def survey_readers(side):
    image = CASES["denoising"](side)["data"].clip(0).astype(np.float32)
    running.table(f"Reading {side}²", "`info`, ms", "Python, ms")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in FORMATS:
            path = Path(folder, f"image.{suffix}")
            save(path, image)
            command = [running.PROGRAM, "info", path]
            whole = running.timed(subprocess.check_output, command, repeats=3)[0]
            running.row(suffix, 1e3 * whole, 1e3 * running.timed(bg.read, path, repeats=3)[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*CASES, "readers"], metavar="CASE")
    parser.add_argument("--side", type=int, default=128)
    parser.add_argument("--limit", type=float, default=60, help="seconds for each run")
    parser.add_argument("--python", action="store_true", help="repeat each job from Python")
    given = parser.parse_args()
    warnings.simplefilter("ignore", bg.BregmaWarning)
    if jobs := [name for name in given.names if name != "readers"]:
        survey_jobs(jobs, given.side, given.limit, given.python)
    if "readers" in given.names:
        survey_readers(given.side)


if __name__ == "__main__":
    main()
