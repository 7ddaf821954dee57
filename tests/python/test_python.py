"""The Python package: options, inputs and operators."""

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import floating_dtypes, integer_dtypes, unsigned_integer_dtypes
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal

import bregma as bg

pytestmark = pytest.mark.filterwarnings("error::bregma.BregmaWarning")

RNG = np.random.default_rng(0)
Y = np.kron(RNG.integers(0, 90, (3, 4)), np.ones((6, 5))) + RNG.integers(0, 9, (18, 20))
PSF = RNG.random((3, 4)) + 0.1
MASK = RNG.random(Y.shape) > 0.2
SIGMAS = 2 + RNG.random(Y.shape)


def restore(y, **options):
    return bg.Model(y, noise=bg.Gaussian(3), prior=bg.TV(0.1), **options).map().x


@pytest.mark.parametrize(
    ("y", "model", "command"),
    [
        (Y, {}, {}),
        (Y[0], {"operator": bg.Blur("box:3")}, {"psf": "box:3"}),
        (
            Y,
            {
                "operator": bg.Blur(PSF, boundary="periodic"),
                "noise": bg.Gaussian(sigma=0.1 + 2.2),
                "prior": bg.TV(0.047),
                "nonneg": True,
            },
            {
                "psf": PSF,
                "boundary": "periodic",
                "sigma": 0.1 + 2.2,
                "lambda_": 0.047,
                "nonneg": True,
            },
        ),
        (
            np.stack([Y, Y[::-1]]),
            {
                "noise": bg.Gaussian(SIGMAS),
                "prior": bg.TV(anisotropic=True),
                "bounds": (None, 200 / 3),
                "mask": MASK,
                "axes": "cyx",
            },
            {
                "sigma": SIGMAS,
                "prior": "tv-aniso",
                "bounds": f":{200 / 3}",
                "mask": MASK,
                "axes": "cyx",
            },
        ),
    ],
)
def test_python_and_the_command_agree_to_the_bit(bregma, y, model, command):
    run = {"ess": 40, "seed": 2**53 - 1, "chains": 8, "level": 0.9, "keep": 8, "max_seconds": 200}
    post = bg.Model(y, **model).sample(**run)
    expected = bregma.sample(y, **command, **run)
    for name in ("map", "mean", "std", "lower", "upper", "ess", "trace", "draws"):
        assert_array_equal(getattr(post, name), expected[name], strict=True)
    assert post.summary | {"seconds": 0} == expected.summary | {"seconds": 0}
    assert_array_equal(
        bg.Model(y, **model).map(tol=1e-6).x, bregma.map(y, **command, tol=1e-6)["map"]
    )


def test_simulate_agrees_with_the_command(bregma):
    data = bg.simulate(Y, bg.Blur(PSF), bg.Gaussian(2), seed=3)
    assert_array_equal(data, bregma.simulate(Y, psf=PSF, sigma=2, seed=3))
    with pytest.raises(ValueError, match="needs a value for sigma"):
        bg.simulate(Y)


@given(
    floating_dtypes() | integer_dtypes() | unsigned_integer_dtypes() | st.just(bool),
    st.sampled_from([np.s_[:], np.s_[::-1, ::2], np.s_[:, 3], np.s_[1:, None]]),
    st.sampled_from([np.asfortranarray, np.transpose, np.asarray]),
)
def test_every_type_and_layout_reaches_the_library(dtype, cut, arrange):
    array = arrange((Y - Y.min()).astype(dtype))[cut]
    array.flags.writeable = False
    assert bg.simulate(array, noise=bg.Gaussian(0)).tolist() == array.tolist()


class Tensor:
    """Like a PyTorch tensor of bfloat16 that requires its gradient."""

    def __init__(self, values, narrow=True):
        self.values, self.narrow = values, narrow

    def detach(self):
        return self

    def is_floating_point(self):
        return True

    def double(self):
        return Tensor(self.values, narrow=False)

    def numpy(self, force=False):
        if self.narrow or not force:
            raise TypeError("cannot convert this tensor")
        return self.values

    __array__ = numpy


@pytest.mark.parametrize("convert", [np.ndarray.tolist, Tensor, memoryview, np.longdouble])
def test_other_containers_give_the_same_result(convert):
    assert_array_equal(restore(convert(Y)), restore(Y))


def test_masked_values_are_unobserved():
    expected = restore(Y, mask=MASK)
    masked = np.ma.array(np.where(MASK, Y, 1e4).astype(int), mask=~MASK)
    for y in (masked, list(masked)):
        with pytest.warns(bg.BregmaWarning, match=f"^{(~MASK).sum()} values .* unobserved"):
            assert_array_equal(restore(y), expected)
    assert_array_equal(restore(Y, mask=masked >= 0), expected)
    assert (masked.data[~MASK] == 1e4).all()


def test_a_model_keeps_its_own_copies(tmp_path):
    y, mask = Y.copy(), MASK.copy()
    np.save(tmp_path / "psf.npy", PSF)
    expected = bg.Model(Y, bg.Blur(PSF), mask=MASK).map().x
    model = bg.Model(y, bg.Blur(str(tmp_path / "psf.npy")), mask=mask)
    model.map()
    assert_array_equal(y, Y)
    y[:], mask[:] = 0, True
    (tmp_path / "psf.npy").unlink()
    assert_array_equal(model.map().x, expected)


def test_a_file_brings_its_axes(tmp_path):
    planes = np.stack([Y, 2 * Y, Y[::-1]]).astype(np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate")
    assert_array_equal(bg.read(tmp_path / "a.tif"), planes)
    assert_array_equal(restore(tmp_path / "a.tif"), restore(planes, axes="cyx"))


def test_options_of_a_call_override_the_model_for_that_call():
    model = bg.Model(Y, noise=bg.Gaussian(np.float32(3)), prior=bg.TV(np.array(0.1)), nonneg=1)
    assert model.map(lambda_=0.5, tol=None).summary["lambda"] == 0.5
    assert model.map().summary["lambda"] == 0.1


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: bg.Model(Y + 0j), ValueError, "data must be real"),
        (lambda: bg.Model([["1", "2"]]), TypeError, "data must hold numbers"),
        (lambda: bg.Model([[1, 2], [3]]), ValueError, "data is not an array"),
        (lambda: bg.Model(np.zeros((0, 3))), ValueError, "empty"),
        (lambda: bg.Model(np.zeros((1,) * 9)), ValueError, "9 axes"),
        (lambda: bg.Model(None), TypeError, "needs data"),
        (lambda: bg.Model("no--such --file.png"), ValueError, "no--such --file.png"),
        (lambda: bg.Model(Y, "kernel.png"), TypeError, r"Blur\(psf\)"),
        (lambda: bg.Model(Y, PSF).map(), ValueError, "^matrix is .* needs a row for each"),
        (lambda: bg.Model(Y, noise=bg.TV()), TypeError, "Gaussian"),
        (lambda: bg.Model(Y, shape=Y.shape).map(), ValueError, "shape"),
        (lambda: bg.Model(Y, noise=bg.Gaussian(1), sigma=2), TypeError, "sigma is given twice"),
        (lambda: bg.Model(Y, bounds=3), TypeError, r"\(low, high\)"),
        (lambda: bg.Model(Y, bounds=(2, 1)), ValueError, "^bounds .* below"),
        (lambda: bg.Model(Y, nonneg=2), ValueError, "^nonneg"),
        (lambda: bg.Model(Y, mask=MASK.T).map(), ValueError, r"^mask has the shape \(20, 18\)"),
        (lambda: bg.Model(Y).sample(max_seconds=-1), ValueError, "^max_seconds -1"),
        (lambda: bg.Model(Y).sample(max_second=1), TypeError, "did you mean 'max_seconds'"),
        (lambda: bg.Model(Y).sample(seed=1.5), ValueError, "whole number"),
        (lambda: bg.Model(Y).map(ess=10), ValueError, "^ess does not apply to map"),
        (lambda: bg.TV(-1), ValueError, "^lambda_ -1"),
        (lambda: bg.Blur(None), TypeError, "needs a PSF"),
        (lambda: bg.Blur("gauss:2"), ValueError, "gaussian:SD"),
        (lambda: bg.Blur(PSF, "wrap"), ValueError, "^boundary takes .*periodic"),
        (lambda: bg.Blur(PSF, "zero\0"), ValueError, "null character"),
    ],
)
def test_exceptions_name_the_cause(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


@pytest.mark.parametrize(
    ("boundary", "mode"),
    [("periodic", "wrap"), ("reflect", "reflect"), ("zero", "constant"), (None, None)],
)
def test_a_blur_can_be_called_and_has_an_adjoint(boundary, mode):
    blur, psf = bg.Blur(PSF, boundary), PSF / PSF.sum()
    expected = ndimage.convolve(Y, psf, mode=mode) if mode else signal.convolve(Y, psf, "valid")
    assert_allclose(blur(Y), expected, atol=1e-10)
    probe = np.random.default_rng(1).normal(size=expected.shape)
    assert np.vdot(Y, blur.adjoint(probe)) == pytest.approx(np.vdot(expected, probe), rel=1e-10)
    assert_allclose(blur([Y, 2 * Y], axes="cyx"), [expected, 2 * expected], atol=1e-10)


def test_a_model_describes_itself():
    model = bg.Model(Y, bg.Blur("box:3"), prior=bg.TV(0.5, anisotropic=True), nonneg=True)
    assert repr(model) == (
        "Model(data=<array (18, 20)>, operator=Blur(psf='box:3'), "
        "prior=TV(lambda_=0.5, anisotropic=True), nonneg=True)"
    )
    assert "max_seconds: " in model.map.__doc__
    assert "ess: " in model.sample.__doc__
    assert "ess: " not in model.map.__doc__
