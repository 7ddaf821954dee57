"""Tomography against the closed-form projections of ellipses, and on measured scans."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bregma as bg

pytestmark = pytest.mark.filterwarnings("ignore::bregma.BregmaWarning")

PARALLEL = {"bin_size": 1.0}
FAN = {"bin_size": 2.0, "source_to_axis": 150, "source_to_detector": 300}
both_beams = pytest.mark.parametrize("beam", [PARALLEL, FAN], ids=["parallel", "fan"])

# Attenuation, centre and half axes.
BODY = [(0.02, 2, -1, 24, 19), (0.03, -9, 6, 4, 6), (-0.015, 11, -5, 6, 3)]


def disc(radius, x=0.0, y=0.0):
    return [(0.02, x, y, radius, radius)]


def views(beam, count, turn=None):
    turn = turn or (360 if "source_to_axis" in beam else 180)
    return beam | {"angles_deg": (np.arange(count) * turn / count).tolist()}


def project(ellipses, scan, bins, rays=8):
    """Line integrals, averaged over each bin."""
    b = np.radians(scan["angles_deg"])[:, None]
    u = ((np.arange(bins * rays) + 0.5) / rays - bins / 2) * scan["bin_size"]
    u = u + scan.get("detector_offset", 0)
    along, up = np.exp(1j * b), 1j * np.exp(1j * b)
    if "source_to_axis" in scan:
        start, way = -scan["source_to_axis"] * up, scan["source_to_detector"] * up + u * along
    else:
        start, way = u * along, up
    total = 0
    for value, x, y, width, height in ellipses:
        p, d = (z.real / width + 1j * z.imag / height for z in (start - x - 1j * y, way))
        miss = (p * d.conj()).imag / abs(d)
        total += 2 * value * np.sqrt(np.maximum(1 - miss**2, 0)) * abs(way) / abs(d)
    return total.reshape(len(b), bins, rays).mean(axis=2)


def coordinates(shape, pixel=1.0):
    rows, cols = np.indices(shape)
    return pixel * (cols - (shape[1] - 1) / 2), pixel * ((shape[0] - 1) / 2 - rows)


def draw(ellipses, shape, pixel=1.0):
    xs, ys = coordinates((4 * shape[0], 4 * shape[1]), pixel / 4)
    fine = sum(v * (np.hypot((xs - x) / w, (ys - y) / h) < 1) for v, x, y, w, h in ellipses)
    return fine.reshape(shape[0], 4, shape[1], 4).mean(axis=(1, 3))


def noisy(y, sigma=0.005):
    return y + np.random.default_rng(0).normal(0, sigma, y.shape)


def solve(y, scan, sigma=0.005, weight=300, tol=1e-3, threads=1, **options):
    operator = scan if isinstance(scan, bg.Scan) else bg.Scan(scan)
    model = bg.Model(y, operator, bg.Gaussian(sigma), bg.TV(weight), nonneg=True, **options)
    return model.map(tol=tol, threads=threads)


def study(y, scan, **options):
    """For what is settled before the solver runs."""
    return solve(y, scan, tol=1, **options)


def error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@both_beams
def test_projections_match_ellipses(beam):
    scan = views(beam, 23) | {"detector_offset": 1.7, "pixel_size": 0.2, "bins": 71}
    exact = project(BODY, scan, 71, rays=64)
    image = draw(BODY, (230, 281), 0.2)
    assert error(bg.Scan(scan)(image), exact) < 1e-3
    assert error(bg.Scan(scan, detector_offset=1.6)(image), exact) > 2e-3


@both_beams
def test_projections_match_astra(beam):
    astra = pytest.importorskip("astra")
    scan = views(beam, 17)
    detector = scan["bin_size"], 90, np.radians(scan["angles_deg"])
    fan = "source_to_axis" in beam
    geometry = ("fanflat", *detector, 150, 150) if fan else ("parallel", *detector)
    projector = astra.create_projector(
        "strip_fanflat" if fan else "strip",
        astra.create_proj_geom(*geometry),
        astra.create_vol_geom(50, 61),
    )
    image = draw(BODY, (50, 61))
    theirs = astra.create_sino(image, projector)[1]
    assert error(bg.Scan(scan, bins=90)(image), theirs) < (5e-3 if fan else 1e-4)


@given(
    st.sampled_from([PARALLEL, FAN]),
    st.lists(st.floats(-360, 360), min_size=1, max_size=6),
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    st.integers(1, 80),
    st.floats(0.2, 3),
)
def test_the_adjoint_is_exact(beam, angles, shape, bins, pixel):
    scan = bg.Scan(beam, angles_deg=angles, shape=shape, bins=bins, pixel_size=pixel)
    rng = np.random.default_rng(0)
    x, y = rng.random(shape), rng.random((len(angles), bins))
    assert np.vdot(scan(x), y) == pytest.approx(np.vdot(x, scan.adjoint(y)), rel=2e-6)


@both_beams
@pytest.mark.parametrize(("bins", "side"), [(64, 64), (65, 64), (64, 63)])
def test_an_off_centre_disc_returns_to_its_place(beam, bins, side):
    scan = views(beam, 60) | {"shape": side, "detector_offset": 0.6}
    result = solve(project(disc(8, 11.3, -6.8), scan, bins), scan)
    xs, ys = coordinates((side, side))
    near = np.hypot(xs - 11.3, ys + 6.8) < 11
    for image in result.x, result.fbp:
        centre = [np.average(place[near], weights=image[near]) for place in (xs, ys)]
        assert centre == pytest.approx([11.3, -6.8], abs=0.05)


@pytest.mark.parametrize(
    ("scan", "pixel"),
    [
        (views(PARALLEL, 24), 1),
        (views(PARALLEL, 90, 360), 0.5),
        (PARALLEL | {"angles_deg": list(range(0, 181, 4))}, 2),
        (PARALLEL | {"angles_deg": [137.5 * k for k in range(50)]}, 1),
        (views(FAN, 40), 0.7),
        (views(FAN, 70, 210), 1.6),
        (views(FAN, 120) | {"detector_offset": 40}, 1),
    ],
)
def test_attenuation_depends_on_neither_grid_nor_views(scan, pixel):
    result = solve(project(disc(20, 3, 2), scan, 64), scan | {"pixel_size": pixel})
    xs, ys = coordinates(result.x.shape, pixel)
    inside = np.hypot(xs - 3, ys - 2) < 15
    for image in result.x, result.fbp:
        assert image[inside].mean() == pytest.approx(0.02, rel=0.01)
        assert image[inside].std() < 0.001
    assert result.summary["warnings"] == []


def test_units_of_length_and_of_the_data_only_scale_the_result():
    scan = views(FAN, 30)
    y = noisy(project(BODY, scan, 64))
    plain = solve(y, scan).x
    metres = scan | {key: 1e-6 * value for key, value in FAN.items()}
    assert error(1e-6 * solve(y, metres, weight=300e-6).x, plain) < 1e-3
    assert error(1e12 * solve(1e-12 * y, scan, 0.005e-12, 300e12).x, plain) < 1e-3
    assert np.array_equal(solve(y, scan, threads=3).x, plain)


@both_beams
@pytest.mark.parametrize("nonneg", [False, True])
def test_the_map_is_cvxpys(beam, nonneg):
    cp = pytest.importorskip("cvxpy")
    scan = bg.Scan(views(beam, 7), shape=(11, 13), pixel_size=4.5, bin_size=5, bins=29)
    matrix = np.array([scan(unit.reshape(11, 13)).ravel() for unit in np.eye(143)]).T
    y = noisy(scan(draw(BODY, (11, 13), 4.5)), 0.02)
    x = cp.Variable((11, 13), nonneg=nonneg)
    tv = cp.sum(cp.abs(cp.diff(x, axis=0))) + cp.sum(cp.abs(cp.diff(x, axis=1)))
    misfit = cp.sum_squares((matrix @ cp.vec(x, order="C") - y.ravel()) / 0.02) / 2
    least = cp.Problem(cp.Minimize(misfit + 100 * tv)).solve(solver=cp.CLARABEL)
    model = bg.Model(y, scan, bg.Gaussian(0.02), bg.TV(100, anisotropic=True), nonneg=nonneg)
    for tol in 1e-3, 1e-5:
        result = model.map(tol=tol)
        assert result.converged
        assert result.summary["objective"] == pytest.approx(least, rel=tol)


@both_beams
@pytest.mark.parametrize("radius", [36, 55])
def test_an_object_wider_than_the_detector_leaves_no_rim(beam, radius):
    scan = views(beam, 60)
    y = noisy(project(disc(radius) + disc(5, 8, 3), scan, 64))
    distance = np.hypot(*coordinates((64, 64)))
    rim, middle = (distance > 27) & (distance < 31), (distance > 16) & (distance < 20)
    result, cramped = solve(y, scan), solve(y, scan | {"margin": 0})
    assert result.x.shape == (64, 64) and result.summary["margin"] >= radius - 32
    assert "wider than the detector" in result.summary["warnings"][0]
    assert result.x[rim].max() < 1.1 * result.x[middle].mean()
    assert result.x[middle].mean() == pytest.approx(0.02, rel=0.15)
    assert result.fbp[rim].max() < 1.3 * result.fbp[middle].mean()
    assert cramped.x[distance > 27].max() > 2 * cramped.x[middle].mean()


@given(
    st.sampled_from([PARALLEL, FAN]),
    st.tuples(st.integers(4, 40), st.integers(4, 40)),
    st.integers(3, 30),
    st.sampled_from([0, 0.05]),
)
def test_an_image_that_fills_its_shape_gets_no_margin(beam, shape, count, noise):
    scan = views(beam, count) | {"shape": shape}
    y = bg.Scan(scan)(1 + np.random.default_rng(0).random(shape))
    assert study(noisy(y, noise * y.max()), scan).summary["warnings"] == []


def test_an_object_wider_than_the_shape_is_given_room():
    scan = views(PARALLEL, 40) | {"shape": 30}
    result = solve(project(BODY, scan, 64), scan)
    assert error(result.x, draw(BODY, (30, 30))) < 0.05


@both_beams
@pytest.mark.parametrize(("air", "sigma"), [(0, 0), (0.015, 0.004), (0, 0.2), (0.02, 0.1)])
def test_air_noise_and_a_hot_bin_are_not_taken_for_the_object(beam, air, sigma):
    scan = views(beam, 200)
    y = noisy(project(BODY, scan, 64) + air, sigma)
    y[:, 0] = 1
    summary = study(y, scan).summary
    assert (summary["margin"], summary["unknowns"], summary["warnings"]) == (0, 64 * 64, [])


@pytest.mark.parametrize("offset", [-4.3, 0.25])
@pytest.mark.parametrize(
    ("scan", "ellipses"),
    [
        (views(PARALLEL, 30), BODY),
        (views(PARALLEL, 45, 90), BODY),
        (views(PARALLEL, 31, 360), BODY),
        (views(PARALLEL, 180), BODY + disc(45)),
        (views(FAN, 20), BODY),
        (views(FAN, 90), BODY + disc(45)),
        (views(FAN, 70, 210), BODY),
        (views(FAN, 90, 180), BODY),
    ],
)
def test_the_detector_offset_is_found(scan, ellipses, offset):
    size = scan["bin_size"]
    y = noisy(project(ellipses, scan | {"detector_offset": offset * size}, 72) + 0.01)
    y[3, 30:33] = np.nan
    summary = study(y, scan | {"detector_offset": "auto"}).summary
    assert summary["detector_offset_automatic"]
    assert summary["detector_offset"] / size == pytest.approx(offset, abs=0.1)


@pytest.mark.parametrize(
    ("scan", "ellipses"),
    [
        (views(PARALLEL, 10, 15), BODY),
        (views(PARALLEL, 2, 90), BODY),
        (views(FAN, 30, 45), BODY),
        (views(FAN, 60, 120), BODY + disc(45)),
        (views(FAN, 60), disc(1e-9)),
    ],
)
def test_an_offset_that_the_data_leave_open_is_refused(scan, ellipses):
    with pytest.raises(ValueError, match="do not determine the detector_offset"):
        study(noisy(project(ellipses, scan, 72)), scan | {"detector_offset": "auto"})


def test_counts_become_line_integrals_with_their_own_noise():
    scan = views(PARALLEL, 30)
    rng = np.random.default_rng(0)
    flats, dark = rng.uniform(3000, 9000, 64) + rng.normal(0, 50, (5, 64)), rng.uniform(0, 99, 64)
    flat = flats.mean(axis=0)
    counts = dark + rng.poisson((flat - dark) * np.exp(-3 * project(BODY, scan, 64)))
    counts[4, 20], counts[9, 33] = dark[20], 0
    passed = np.where(counts > dark, counts - dark, np.nan)
    by_hand = solve(np.log((flat - dark) / passed), scan, np.nan_to_num(2 / passed**0.5, nan=1))
    for field in flats, flat, flat[None], np.tile(flat, (30, 1)):
        result = solve(counts, bg.Scan(scan, flat=field, dark=dark), sigma=2)
        assert error(result.x, by_hand.x) < 1e-3 and error(result.fbp, by_hand.fbp) < 1e-5
    (note,) = result.summary["warnings"]
    assert note.startswith("2 of the rays have no counts") and result.summary["sigma"] == 2
    assert "give --flat" in study(counts / flat, scan).summary["warnings"][0]


def test_simulated_counts_have_the_noise_that_the_model_assumes():
    scan, truth = views(FAN, 100), draw(BODY, (60, 60))
    mean = 900 * np.exp(-bg.Scan(scan)(truth))
    counts = bg.simulate(truth, bg.Scan(scan, flat=1000, dark=100), bg.Gaussian(2))
    z = (counts - 100 - mean) / (2 * np.sqrt(mean))
    assert abs(z.mean()) < 0.04 and z.std() == pytest.approx(1, abs=0.03)


def test_unobserved_rays_affect_nothing():
    scan = views(FAN, 40)
    y = noisy(project(BODY, scan, 64))
    seen = np.ones(y.shape, bool)
    seen[7], seen[:, [0, 1, 30]] = False, False
    masked, holed = (
        solve(np.where(seen, y, 1e6), scan, mask=seen),
        solve(np.where(seen, y, np.nan), scan),
    )
    assert np.array_equal(masked.x, holed.x) and np.array_equal(masked.fbp, holed.fbp)
    assert masked.summary["margin"] == 0 and error(masked.fbp, solve(y, scan).fbp) < 0.15


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (12, 20)])
@pytest.mark.parametrize("value", [0, 1])
def test_trivial_data_finish(shape, value):
    result = solve(np.full(shape, value), {})
    assert result.converged and np.isfinite(result.x).all() and np.isfinite(result.fbp).all()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"pixelsize": 1}, 'no key "pixelsize"'),
        ({"angles_deg": {"start": 0, "stop": 180}}, 'no key "stop"'),
        ({"angles_deg": {"start": 0}}, "step"),
        ({"angles_deg": []}, "angles_deg must be a list"),
        ({"angles_deg": [0, "1"] * 6}, r"angles_deg\[1\]"),
        ({"angles_deg": [0], "angles_rad": [0]}, "not both"),
        ({"angles_rad": {"step": 15}}, "looks like degrees"),
        ({"angles_deg": list(range(11))}, "11 angles, but the data are 12 views of 20 bins$"),
        ({"angles_deg": list(range(20))}, "transpose"),
        ({"bins": 12}, "transpose"),
        ({"beam": "cone"}, "beam must be"),
        ({"beam": "fan"}, "needs source_to_axis"),
        (FAN | {"beam": "parallel"}, "source_to_axis has no effect"),
        (FAN | {"source_to_detector": 100}, "less than source_to_axis"),
        (FAN | {"shape": 300}, "source would pass through the image"),
        (FAN | {"margin": 300}, "room for a margin"),
        ({"bin_size": 0}, "bin_size must be a positive"),
        ({"pixel_size": "1mm"}, "pixel_size must be a positive"),
        ({"bin_size": 1, "pixel_size": 1e-6}, "limit is 32768"),
        ({"shape": [4, 4, 4]}, "shape is one number"),
        ({"shape": 4.5}, "shape is one number"),
        ({"detector_offset": "guess"}, "detector_offset must be"),
        ({"detector_offset": 1e4, "shape": 9}, "no ray meets the image"),
    ],
)
def test_bad_scans_are_refused_by_name(keys, words):
    with pytest.raises(ValueError, match=words):
        study(np.zeros((12, 20)), keys)


def test_bad_fields_and_data_are_refused():
    for fields, words in [
        ({"dark": 1}, "without"),
        ({"flat": np.ones(12)}, "rows of 20 bins"),
        ({"flat": 5, "dark": 9}, "no brighter"),
        ({"flat": 5, "dark": 2}, "no counts"),
    ]:
        with pytest.raises(ValueError, match=words):
            study(np.ones((12, 20)), bg.Scan(**fields))
    with pytest.raises(ValueError, match=r"\(views, bins\)"):
        study(np.ones((3, 12, 20)), {})


def test_doubtful_angles_are_pointed_out():
    y = np.zeros((12, 20))
    assert "angles_rad" in study(y, {"angles_deg": {"step": np.pi / 6}}).summary["warnings"][0]
    assert "over 180 degrees" in study(y, {}).summary["warnings"][0]


@both_beams
def test_one_file_serves_to_simulate_and_to_reconstruct(bregma, tmp_path, beam):
    path = tmp_path / "scan.json"
    path.write_text(
        json.dumps(beam | {"angles_rad": {"start": 1, "step": np.pi / 20}, "shape": 56})
    )
    truth = draw(BODY, (56, 56))
    y = bregma.simulate(truth, scan=path, sigma=0)
    assert len(y) == (40 if beam is FAN else 20) and np.array_equal(y, bg.Scan(path)(truth))
    run = bregma.map(y, scan=path, sigma=0.002, lambda_=300, nonneg=True)
    assert error(run["map"], truth) < 0.05 < error(run["fbp"], truth)


@pytest.mark.parametrize(
    ("chosen", "least"),
    [(slice(None), 0.98), (slice(None, None, 6), 0.955), (slice(31), 0.885)],
    ids=["all", "sparse", "limited"],
)
def test_the_walnut_matches_its_reference(data_folder, chosen, least):
    walnut = data_folder / "walnut"
    scan = bg.Scan(walnut / "scan.json", angles_deg=np.arange(0, 360, 3)[chosen])
    result = solve(np.load(walnut / "sinogram.npy")[chosen], scan, 250, 0.004, 1e-4, None)
    inside = np.hypot(*coordinates((328, 328))) < 150
    assert result.converged and result.summary["warnings"] == []
    assert np.corrcoef(result.x[inside], np.load(walnut / "reference.npy")[inside])[0, 1] >= least


def test_automatic_settings_suit_the_limited_angle_walnut(data_folder):
    walnut = data_folder / "walnut"
    scan = bg.Scan(walnut / "scan.json", angles_deg=np.arange(0, 91, 3))
    result = bg.Model(np.load(walnut / "sinogram.npy")[:31], scan, nonneg=True).map()
    inside = np.hypot(*coordinates((328, 328))) < 150
    assert np.corrcoef(result.x[inside], np.load(walnut / "reference.npy")[inside])[0, 1] >= 0.884


def test_an_empty_background_does_not_inflate_the_automatic_sigma():
    scan = views(PARALLEL, 30)
    y = project(BODY, scan, 96) + np.random.default_rng(0).normal(0, 0.01, (30, 96))
    summary = bg.Model(y, bg.Scan(scan), nonneg=True).map().summary
    assert summary["sigma"] == pytest.approx(0.01, rel=0.3)


def test_the_walnuts_offset_is_found(data_folder):
    scan = bg.Scan(data_folder / "walnut/scan.json", detector_offset="auto")
    summary = study(data_folder / "walnut/sinogram.npy", scan, sigma=250, weight=0.004).summary
    assert summary["detector_offset"] == pytest.approx(0.27, abs=0.05)


def test_the_demo_beats_filtered_back_projection(bregma, tmp_path):
    bregma("demo", "ct", "--ess", 20, "-o", tmp_path / "ct")
    truth, fbp, best = (np.load(tmp_path / f"ct/{name}.npy") for name in ["truth", "fbp", "map"])
    assert error(best, truth) < 0.5 * error(fbp, truth)
