"""Lead fields: the spherical head, EEG and MEG, time series, positions and MNE's objects."""

import numpy as np
import pytest

import bregma as bg
import heads

SENSORS, GRID = heads.electrodes(32), heads.grid(0.024)
EEG = bg.sphere_lead_field(SENSORS, GRID)
MEG = heads.magnetometer_field(1.2 * SENSORS, GRID)
DEEP = int(np.linalg.norm(GRID - [0.012, -0.012, 0.036], axis=1).argmin())
DIPOLE_FIT = np.array([-0.03, -0.01, 0.11])  # to the measured MEG
MOMENT = np.array([1e-8, 2e-8, 0.5e-8])


def signal(field, source, moment=MOMENT):
    return field[:, 3 * source : 3 * source + 3] @ moment


def noisy(clean, seed=0, share=0.05):
    sigma = share * np.abs(clean).max()
    return clean + np.random.default_rng(seed).normal(0, sigma, clean.shape), sigma


def model(y, field, noise, prior=None, **options):
    return bg.Model(y, field, noise, prior or bg.Hierarchical(group=3), positions=GRID, **options)


def peak(result):
    return result.summary["peak"]["source"]


def test_uniform_sphere_matches_its_closed_form():
    sources = np.array([[0, 0, 0], [0.01, -0.03, 0.02], [0, 0.06, 0.06]])
    gaps = SENSORS[:, None] - sources
    d, r = np.linalg.norm(gaps, axis=2, keepdims=True), heads.RADIUS
    along = np.einsum("ek,esk->es", SENSORS, gaps)[..., None]
    expected = 2 * gaps / d**3 + (gaps / d + SENSORS[:, None] / r) / (r * d + along)
    field = bg.sphere_lead_field(7 * SENSORS, sources, (0.087, 0.088, r), (0.2, 0.2, 0.2))
    np.testing.assert_allclose(field, expected.reshape(32, -1) / (0.8 * np.pi), atol=1e-6)


def test_sphere_matches_mne():
    pytest.importorskip("mne")
    theirs = heads.mne_head(SENSORS, GRID)[1]["sol"]["data"]

    def worst(ours):
        return np.max(np.linalg.norm(ours - theirs, axis=0) / np.linalg.norm(theirs, axis=0))

    assert worst(EEG) < 0.01  # MNE fits the series with three dipoles
    assert worst(bg.sphere_lead_field(SENSORS, GRID, conductivities=(0.33, 1, 0.0044, 0.33))) > 0.02


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SENSORS, 1000 * GRID), "from the centre"),
        ((SENSORS.T, GRID), "electrodes have the shape"),
        ((0 * SENSORS, GRID), "lies at the centre"),
        ((SENSORS, np.nan * GRID), "sources have"),
        ((SENSORS, GRID, (0.09, 0.08), (1, 1)), "rising radii"),
        ((SENSORS, GRID, (0.09,), (1, 1)), "each shell"),
    ],
)
def test_sphere_refuses_bad_heads(arguments, message):
    with pytest.raises(ValueError, match=message):
        bg.sphere_lead_field(*arguments)


def test_deep_source_is_found_where_minimum_norm_drifts_outward():
    y, sigma = noisy(signal(EEG, DEEP))
    post = model(y, EEG, bg.Gaussian(sigma)).sample()
    assert post.converged
    assert peak(post) == DEEP == post.summary["modes"][0]["strongest"][0]
    assert post.summary["peak"]["position"] == list(GRID[DEEP])
    assert post.summary["peak"]["radius"] < 0.025
    assert post.arrays["active"][DEEP] > 0.9 > 0.05 > np.median(post.arrays["active"])
    assert post.arrays["gamma"].shape == (len(GRID),)
    np.testing.assert_allclose(post.residual, (y - EEG @ post.map) / sigma, atol=1e-9)
    smooth = model(y, EEG, bg.Gaussian(sigma), bg.Lp(p=2)).map()
    assert np.linalg.norm(GRID[peak(smooth)]) > np.linalg.norm(GRID[DEEP]) + 0.01


def test_credible_radius_holds_its_share_of_the_draws_peaks():
    y, sigma = noisy(signal(EEG, DEEP), share=0.3)  # too weak to stand out from any background
    post = model(y, EEG, bg.Gaussian(sigma)).sample(keep=200, ess=1, level=0.7)
    peaks = [heads.lengths(draw, len(GRID)).argmax() for draw in post.draws]
    distances = np.linalg.norm(GRID[peaks] - GRID[peak(post)], axis=1)
    radius = post.summary["peak"]["radius"]
    assert radius > 0
    assert np.mean(distances < radius - 1e-9) < 0.8
    assert np.mean(distances < radius + 1e-9) > 0.6


def test_beta_follows_the_background_that_the_data_hold():
    gains = heads.lengths(EEG.T, len(GRID))
    y, sigma = noisy(signal(EEG, DEEP))
    rng = np.random.default_rng(3)
    clutter = EEG @ (rng.normal(size=EEG.shape[1]) * np.repeat(sigma / gains, 3))

    def level(data):
        betas = model(data, EEG, bg.Gaussian(sigma)).map().arrays["betas"]
        return np.median(betas * (gains / sigma) ** 2)

    assert level(y) < 1
    assert 12 < level(y + 5 * clutter) < 50


def test_automatic_sigma_gives_the_same_model_as_that_sigma():
    y, sigma = noisy(signal(EEG, DEEP))
    automatic = model(y, EEG, None).map()
    assert automatic.summary["sigma"] == pytest.approx(sigma, rel=0.3)
    assert peak(automatic) == DEEP
    given = model(y, EEG, bg.Gaussian(automatic.summary["sigma"])).map()
    np.testing.assert_allclose(given.arrays["betas"], automatic.arrays["betas"], rtol=1e-6)


def test_units_and_the_reference_do_not_matter():
    y, sigma = noisy(
        signal(EEG, DEEP) + EEG @ np.random.default_rng(5).normal(0, 2e-10, EEG.shape[1])
    )

    def solve(reference, unit):
        noise = bg.Gaussian(covariance=(unit * sigma) ** 2 * reference @ reference.T)
        result = model(unit * reference @ y, unit * reference @ EEG, noise).map(tol=1e-8)
        assert result.summary["covariance_rank"] == 31
        return result.x

    average, first = np.eye(32) - 1 / 32, np.eye(32) - np.eye(32)[0]
    volts = solve(average, 1)
    for other in (solve(average, 1e6), solve(first, 1)):
        np.testing.assert_allclose(other, volts, atol=1e-5 * np.abs(volts).max())


def test_eeg_with_meg_finds_the_radial_source_that_meg_cannot_hear():
    radial = int(np.linalg.norm(GRID - [-0.036, 0.036, 0.036], axis=1).argmin())
    outward = 2e-8 * GRID[radial] / np.linalg.norm(GRID[radial])
    tangential = np.cross(GRID[DEEP], [0, 2e-7, 0])
    (volts, v), (teslas, t) = (
        noisy(signal(field, DEEP, tangential) + signal(field, radial, outward), seed, share)
        for seed, (field, share) in enumerate([(EEG, 0.1), (MEG, 0.03)])
    )

    def found(y, field, noise):
        return set(model(y, field, noise).map().summary["modes"][0]["strongest"])

    assert found(teslas, MEG, bg.Gaussian(t)) == {DEEP}
    assert found(volts, EEG, bg.Gaussian(v)) != {DEEP, radial}
    y, field, sigmas = np.r_[volts, teslas], np.vstack([EEG, MEG]), np.repeat([v, t], 32)
    assert found(y, field, bg.Gaussian(sigmas)) == {DEEP, radial}
    assert found(y, field, bg.Gaussian(covariance=np.diag(sigmas**2))) == {DEEP, radial}


def test_fixed_orientations_and_a_source_that_nothing_hears():
    field = (EEG.reshape(32, -1, 3) @ MOMENT) / np.linalg.norm(MOMENT)
    field[:, 0] = 0
    y, sigma = noisy(1e-8 * field[:, DEEP])
    post = model(y, field, bg.Gaussian(sigma), bg.Hierarchical()).sample(ess=100)
    assert post.converged
    assert peak(post) == DEEP
    assert post.map[0] == 0 < post.std[0]


def test_times_share_gamma():
    course = np.sin(np.linspace(0.3, 6, 16))
    y, sigma = noisy(np.outer(signal(EEG, DEEP), course), share=0.2)
    post = model(y, EEG, bg.Gaussian(sigma), axes="mt").sample(ess=30, chains=4)
    assert post.converged
    assert post.mean.shape == (EEG.shape[1], 16)
    assert post.arrays["gamma"].shape == (len(GRID),)
    assert heads.lengths(post.mean, len(GRID)).argmax() == DEEP == peak(post)
    assert np.corrcoef(MOMENT @ post.mean[3 * DEEP : 3 * DEEP + 3], course)[0, 1] > 0.95


@pytest.mark.parametrize("correlated", [False, True])
def test_series_under_a_gaussian_prior_is_each_time_alone(correlated):
    rng = np.random.default_rng(1)
    A, y, root = rng.normal(size=(6, 9)), rng.normal(size=(6, 4)), rng.normal(size=(6, 6))
    sigmas = rng.uniform(0.5, 2, 6)
    covariance = root @ root.T + np.eye(6) if correlated else np.diag(sigmas**2)
    noise = bg.Gaussian(covariance=covariance) if correlated else bg.Gaussian(sigmas)
    y[2, 1] = np.nan
    with pytest.warns(bg.BregmaWarning, match="NaN"):
        x = bg.Model(y, A, noise, bg.Lp(0.7, p=2), axes="mt").map(tol=1e-12).x
    kept = np.arange(6) != 2
    pull = A[kept].T @ np.linalg.inv(covariance[np.ix_(kept, kept)])
    expected = np.linalg.solve(pull @ A[kept] + 1.4 * np.eye(9), pull @ y[kept])
    np.testing.assert_allclose(x, expected, atol=1e-4)


def test_group_l1_shares_its_groups_over_time():
    y = np.random.default_rng(2).normal(size=(6, 5)) * [[3], [3], [0.1], [0.1], [1], [2]]
    x = bg.Model(y, np.eye(6), bg.Gaussian(1), bg.Lp(2, group=2), axes="mt").map(tol=1e-10).x
    shrinkage = np.maximum(1 - 2 / heads.lengths(y, 3), 0)
    np.testing.assert_allclose(x, y * np.repeat(shrinkage, 2)[:, None], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positions": GRID.T}, "transposed"),
        ({"positions": GRID[1:]}, "cannot share"),
        ({"positions": np.inf * GRID}, "inf at"),
        ({"positions": GRID, "group": 1}, "needs group 3"),
        ({"positions": GRID, "shape": (len(GRID), 3)}, "needs a lead field"),
        ({"axes": "mt"}, "sensors, times"),
        ({"sigma": 1e-15}, "times the noise"),
    ],
)
def test_bad_input_is_refused(options, message):
    options = {"sigma": 1e-7, "group": 3} | options
    with pytest.raises(ValueError, match=message):
        bg.Model(signal(EEG, DEEP), EEG, prior=bg.Hierarchical(), **options).map()


@pytest.mark.parametrize("surface_frames", [False, True])
def test_mne_objects_go_in_and_a_source_estimate_comes_out(surface_frames):
    mne = pytest.importorskip("mne")
    mne.set_log_level("error")
    info, forward = heads.mne_head(SENSORS, GRID)
    forward = mne.convert_forward_solution(forward, surf_ori=surface_frames)
    y, sigma = noisy(np.outer(signal(EEG, DEEP), [0.5, 1, -1]), share=0.02)
    evoked = mne.EvokedArray(y - y[5], info, tmin=0.1, nave=25)
    evoked.data[3] = 1
    evoked.info["bads"] = ["E3"]
    evoked.reorder_channels(evoked.ch_names[::-1])
    covariance = mne.Covariance(np.full(32, 25 * sigma**2), info.ch_names, [], [], 1000)
    sources = bg.SourceModel(evoked, forward, covariance)
    result = sources.map()
    assert result.summary["covariance_rank"] == 30
    assert 0.3 < result.summary["fit"]["mean_square"] < 1.5
    estimate = sources.source_estimate(result.x)
    assert isinstance(estimate, mne.VolSourceEstimate)
    assert estimate.get_peak()[0] == DEEP
    np.testing.assert_allclose(estimate.times, evoked.times)
    vectors = sources.source_estimate(result.x, vector=True).data
    np.testing.assert_allclose(vectors[DEEP], np.outer(MOMENT, [0.5, 1, -1]), atol=2e-9)
    assert sources.source_estimate(result.arrays["gamma"]).data.argmax() == DEEP


def test_demo_finds_its_dipole(bregma, tmp_path):
    run = bregma("demo", "eeg", "-o", tmp_path / "out", "--ess", 30, "--chains", 4)
    run.output = tmp_path / "out"
    assert (
        np.linalg.norm(np.subtract(run.summary["peak"]["position"], [-0.023, 0.012, 0.026])) < 0.01
    )
    assert "minimum-norm" in run.stderr
    views = run["views_map"]
    row, col = np.argwhere(views[:, :128] == np.nanmax(views)).mean(axis=0)
    limits = bg.load(run.output).plot().axes[0].images[0].get_clim()
    assert limits == (np.nanmin(views), np.nanmax(views))
    assert row < 64 and col < 64  # seen from above, it is in front and on the left


def test_somatosensory_response_over_time_peaks_at_its_dipole_fit(bregma, data_folder):
    folder = data_folder / "meg"
    run = bregma.map(
        np.load(folder / "evoked.npy")[:, 124:144],
        matrix=folder / "leadfield.npy",
        sigma=folder / "noise_std.npy",
        axes="mt",
        prior="hierarchical",
        group=3,
        starts=4,
        positions=folder / "source_pos_head_m.npy",
    )
    assert np.linalg.norm(np.subtract(run.summary["peak"]["position"], DIPOLE_FIT)) <= 0.02


def test_somatosensory_response_lies_at_its_dipole_fit(bregma, data_folder):
    folder = data_folder / "meg"
    places = np.load(folder / "source_pos_head_m.npy")
    run = bregma.sample(
        np.load(folder / "evoked.npy")[:, 133],
        matrix=folder / "leadfield.npy",
        sigma=folder / "noise_std.npy",
        prior="hierarchical",
        group=3,
        positions=places,
    )
    assert run.summary["converged"]
    near = np.linalg.norm(places - DIPOLE_FIT, axis=1) <= 0.02
    energy = heads.lengths(run["mean"], len(places)) ** 2
    assert near[heads.lengths(run["map"], len(places)).argmax()]
    assert energy[near].sum() > 0.8 * energy.sum()
