"""A job for every operator, prior, noise model and sampler, and for the hard corners of each.

Each gives the command's options for a square image of some side, with all that it does not name
left at the defaults: an unknown boundary, and automatic sigma and lambda.
"""

import numpy as np
from scipy import ndimage, signal, sparse
from skimage import color, data, transform

import bregma as bg

PICTURES = {
    "cat": lambda: color.rgb2gray(data.chelsea())[:, 75:375],
    "coins": lambda: data.coins()[:, 40:343] / 255,
    "rocket": lambda: color.rgb2gray(data.rocket())[:, 100:527],
    "stars": lambda: color.rgb2gray(data.hubble_deep_field())[:800, :800] ** 2,
    "phantom": data.shepp_logan_phantom,
}


def picture(name, side):
    return 255 * transform.resize(PICTURES[name](), (side, side))


def noisy(clean, sigma):
    return clean + np.random.default_rng(1).normal(0, sigma, clean.shape)


def gaussian(deviation, axes=2):
    line = signal.windows.gaussian(2 * int(np.ceil(3 * deviation)) + 1, deviation)
    kernel = np.prod(np.meshgrid(*[line] * axes), axis=0)
    return kernel / kernel.sum()


def disk(radius):
    rows, cols = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    kernel = np.clip(radius + 0.5 - np.hypot(rows, cols), 0, 1)
    return kernel / kernel.sum()


def shake(width):
    path = np.cumsum(np.cumsum(np.random.default_rng(3).normal(size=(400, 2)), 0), 0)
    kernel = ndimage.gaussian_filter(np.histogram2d(*path.T, bins=width)[0], 0.6, truncate=2)
    return kernel / kernel.sum()


def blurred(side, psf, sigma=2, name="cat"):
    clean = signal.fftconvolve(picture(name, side + len(psf) - 1), psf, "valid")
    return {"data": noisy(clean, sigma), "psf": psf}


def soft(side, **options):
    return blurred(side, gaussian(1.5)) | options


def with_hole(options):
    side = len(options["data"])
    mask = np.ones((side, side))
    mask[side // 4 : side // 2, side // 3 : 2 * side // 3] = 0
    return options | {"mask": mask}


def counts(options, peak):
    mean = options["data"].clip(0) * peak / options["data"].max()
    return options | {"data": 1.0 * np.random.default_rng(1).poisson(mean), "noise": "poisson"}


def scanned(side, views, arc=180, **beam):
    angles = {"start": 0, "step": arc / views, "count": views}
    scan = {"beam": "parallel", "angles_deg": angles, "bins": 3 * side // 2, "shape": side} | beam
    clean = bg.Scan(scan)(picture("phantom", side))
    return {"data": noisy(clean, 0.005 * clean.max()), "scan": scan}


def visibilities(side):
    uv = np.random.default_rng(2).normal(0, 0.7, (side * side // 4, 2)).clip(-3, 3)
    clean = bg.Visibilities(uv, side)(picture("stars", side))
    pairs = noisy(np.stack([clean.real, clean.imag]), 2 * side)
    return {"data": pairs[0] + 1j * pairs[1], "uv": uv, "shape": f"{side}x{side}"}


def mri(side):
    frequencies = np.abs(np.fft.fftfreq(side))[:, None]
    chance = np.random.default_rng(2).random((side, 1))
    mask = np.broadcast_to(chance < 0.04 / (frequencies + 0.01), (side, side)) * 1.0
    clean = bg.FourierMask(mask)(picture("phantom", side))
    pairs = noisy(np.stack([clean.real, clean.imag]), 2)
    return {"data": pairs[0] + 1j * pairs[1], "fourier-mask": mask}


def matrix(side):
    side //= 4
    rows = sparse.random(side * side // 2, side * side, 30 / side**2, rng=2).toarray()
    clean = rows @ picture("phantom", side).ravel()
    return {"data": noisy(clean, 5), "matrix": rows, "shape": f"{side}x{side}"}


def volume(side):
    side = round(side ** (2 / 3))
    psf = gaussian(1, axes=3)
    field = np.random.default_rng(2).normal(size=(side + len(psf) - 1,) * 3)
    blobs = 100.0 * (ndimage.gaussian_filter(field, 4) > 0.01)
    return {"data": noisy(signal.fftconvolve(blobs, psf, "valid"), 3), "psf": psf, "axes": "zyx"}


def denoising(side, sigma=15, **options):
    return {"data": noisy(picture("coins", side), sigma)} | options


def starry(side, **options):
    return blurred(side, gaussian(1.5), 1, "stars") | options


def correlated(side):
    options = soft(max(side // 8, 12))
    lags = np.arange(options["data"].size)
    return options | {"covariance": 4 * 0.3 ** np.abs(lags[:, None] - lags)}


CASES = {
    "denoising": denoising,
    "blur": soft,
    "disk": lambda side: blurred(side, disk(5), name="rocket"),
    "shake": lambda side: blurred(side, shake(21), name="coins"),
    "downsampling": lambda side: soft(side // 2, downsample=2),
    "volume": volume,
    "scan": lambda side: scanned(side, 45),
    "limited scan": lambda side: scanned(side, 30, 90),
    "non-negative scan": lambda side: scanned(side, 45) | {"nonneg": True},
    "visibilities": visibilities,
    "mri": mri,
    "matrix": matrix,
    "tv-aniso": lambda side: soft(side, prior="tv-aniso"),
    "tv, p 1.5": lambda side: soft(side, p=1.5),
    "tv, p 2": lambda side: soft(side, p=2),
    "lp": lambda side: starry(side, prior="lp"),
    "non-negative lp": lambda side: starry(side, prior="lp", nonneg=True),
    "wavelet": lambda side: soft(side, prior="wavelet"),
    "db4": lambda side: soft(side, prior="wavelet", wavelet="db4"),
    "besov": lambda side: soft(side, prior="besov"),
    "nuclear": lambda side: denoising(side // 4, prior="nuclear"),
    "hierarchical": lambda side: soft(side, prior="hierarchical", on="gradient"),
    "red": lambda side: denoising(side // 2, prior="red"),
    "non-negative": lambda side: starry(side, nonneg=True),
    "many counts": lambda side: counts(blurred(side, gaussian(1.5), 0), 1000),
    "few counts": lambda side: counts(blurred(side, gaussian(1.5), 0, "stars"), 30),
    "bright counts": lambda side: counts(blurred(side, gaussian(1.5), 0), 100_000),
    "covariance": correlated,
    "slice": lambda side: soft(side, sampler="slice"),
    "split": lambda side: soft(side, sampler="split"),
    "hmc": lambda side: soft(side // 4, sampler="hmc"),
    "strong prior": lambda side: soft(side, sigma=2) | {"lambda": 3},
    "strong denoising": lambda side: denoising(side, 50),
    "low noise": lambda side: blurred(side, gaussian(1.5), 0.05),
    "low noise, box": lambda side: blurred(side, np.ones((7, 7)) / 49, 0.05),
    "low noise, non-negative": lambda side: blurred(side, gaussian(1.5), 0.05) | {"nonneg": True},
    "wide blur": lambda side: blurred(side, gaussian(5), 1),
    "hole": lambda side: with_hole(soft(side)),
    "inpainting": lambda side: with_hole(denoising(side, 3)),
}
