"""Automatic lambda for every prior, for counts, and for data that say little."""

import numpy as np
import pytest
from scipy import linalg, ndimage, sparse, special

import bregma as bg
import references as ref
from definitions import blur_matrix, model_of
from references import most_likely

pytestmark = pytest.mark.filterwarnings("ignore::bregma.BregmaWarning")


def found(data, **options):
    return model_of(data, options).map().summary


@pytest.mark.parametrize(("p", "smooth"), [(0.7, 0), (1.5, 0), (3, 0), (1, 2)])
def test_the_evidence_of_independent_pixels(p, smooth):
    rng = np.random.default_rng(0)
    data = 2 * rng.laplace(size=3000) + rng.normal(size=3000)
    grid = ref.cells(-150, 150, 6000)
    likelihoods = np.exp(-((data[:, None] - grid) ** 2) / 2)

    def evidence(weight):
        logs = -weight * (grid**2 + smooth**2) ** (p / 2)
        return np.log(likelihoods @ special.softmax(logs)).sum()

    weight = found(data, sigma=1, prior="lp", p=p, smooth=smooth)["lambda"]
    assert weight == pytest.approx(most_likely(evidence, weight), rel=0.03)


MIXING = sparse.eye_array(576) - 0.5 * sparse.eye_array(576, k=1)


@pytest.mark.parametrize(
    "prior",
    [
        lambda weight: bg.TV(weight, p=1.5),
        lambda weight: bg.TV(weight, p=2, anisotropic=True, spacing=(2, 1)),
        lambda weight: bg.TV(weight, smooth=0.5),
        lambda weight: bg.Lp(weight, p=1.2, q=2),
        lambda weight: bg.Lp(weight, group=4),
        lambda weight: bg.Lp(weight, transform=MIXING),
        lambda weight: bg.Wavelet(weight, p=1.5, smooth=1),
        lambda weight: bg.Besov(weight, p=2),
    ],
)
def test_the_weight_of_a_draw_from_the_prior_is_found(prior):
    truth = prior(0.8).sample((24, 24), 1, seed=1)[0]
    sigma = 0.3 * np.diff(truth).std()
    data = truth + sigma * np.random.default_rng(1).normal(size=truth.shape)
    summary = bg.Model(data, sigma=sigma, prior=prior("auto")).map().summary
    assert summary["lambda"] == pytest.approx(0.8, rel=0.2)


def test_the_nuclear_norm_meets_the_condition_for_the_most_evidence():
    rng = np.random.default_rng(6)
    data = 3 * rng.normal(size=(8, 2)) @ rng.normal(size=(2, 9)) + rng.normal(size=(8, 9))
    post = bg.Model(data, sigma=1, prior=bg.Nuclear()).sample(keep=200)
    norms = np.linalg.svd(post.draws, compute_uv=False).sum(1)
    assert post.summary["lambda"] * norms.mean() == pytest.approx(data.size, rel=0.03)


def test_the_evidence_of_data_that_determine_few_dimensions():
    rng = np.random.default_rng(2)
    count, psf = 1500, np.exp(-((np.arange(-40, 41) / 10) ** 2) / 2)
    blur = blur_matrix((count,), psf, "unknown")[0].toarray()
    walks = np.cumsum(blur[:, ::-1], 1)  # the response to each increment, and last to the level
    data = walks @ rng.normal(0, 0.1, walks.shape[1]) + rng.normal(size=count)
    contrasts = linalg.helmert(count)
    axes, gains = linalg.svd(contrasts @ walks[:, :-1], full_matrices=False)[:2]
    squares = (axes.T @ contrasts @ data) ** 2

    def evidence(weight):
        variances = 1 + gains**2 / (2 * weight)
        return -(np.log(variances) + squares / variances).sum() / 2

    weight = found(data, sigma=1, psf=psf, p=2)["lambda"]
    assert (1 / (1 + 2 * weight / gains**2)).sum() < 0.05 * count
    best = evidence(most_likely(evidence, 50))
    assert evidence(weight) > best - 0.5 > max(evidence(weight / 2), evidence(weight * 2))


def test_many_counts_get_the_weight_of_their_gaussian_limit():
    means = ndimage.uniform_filter(ref.blocks((48, 56)), 3) + 200
    data = np.random.default_rng(3).poisson(means).astype(float)
    counted = found(data, psf="box:3", noise="poisson")["lambda"]
    assert counted == pytest.approx(found(data, psf="box:3", sigma=means**0.5)["lambda"], rel=0.05)
    scaled = found(1e-6 * data, psf="box:3", noise="poisson", gain=1e-6)["lambda"]
    assert scaled == pytest.approx(1e6 * counted, rel=0.02)


@pytest.mark.parametrize(("background", "seed"), [(0, 4), (0.3, 3), (0.3, 4), (0.3, 5)])
def test_faint_sources_on_an_empty_sky_are_not_erased(background, seed):
    sky = np.zeros((120, 120))
    sky[30, 40], sky[80, 90] = 200, 90
    data = np.random.default_rng(seed).poisson(ndimage.gaussian_filter(sky, 2) + background)
    noise = bg.Poisson(background=background)
    image = bg.Model(data, bg.Blur("gaussian:2"), noise).map().x
    bright, faint = image[25:36, 35:46], image[75:86, 85:96]
    assert bright.sum() > 200 / 3
    assert bright.max() > faint.max() > 20 * np.median(image)


@pytest.mark.parametrize("psf", [None, "gaussian:1"])
def test_sigma_under_downsampling(psf):
    rng = np.random.default_rng(5)
    fine = ndimage.gaussian_filter(ref.blocks((120, 120)), 1 if psf else 0)
    data = fine.reshape(60, 2, 60, 2).mean((1, 3)) + 2 * rng.normal(size=(60, 60))
    assert found(data, psf=psf, downsample=2)["sigma"] == pytest.approx(2, rel=0.25)
