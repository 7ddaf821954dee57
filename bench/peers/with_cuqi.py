"""CUQIpy's unadjusted Langevin sampler, on a prior whose lengths have a Moreau-Yosida envelope.

That is MYULA with a closed form in place of the iterative prox of TV, and several times faster.
"""

import cuqi
import numpy as np

from peers.langevin import largest_curvature
from peers.posterior import NUMPY, single
from running import timed

BACKEND = NUMPY
THINNING = 10


class Myula:
    """The step is a share of the longest that is stable."""

    def __init__(self, posterior, draws, step, smoothing):
        def gradient(x):
            return -posterior.evaluate(single(x).reshape(draws[0].shape), smoothing)[1].ravel()

        self.target = cuqi.distribution.UserDefinedDistribution(draws[0].size, None, gradient)
        self.scale = 4 * step / largest_curvature(posterior, draws[-1], smoothing)

    def chain(self, x, seed):
        np.random.seed(seed)  # noqa: NPY002 - the generator that CUQIpy draws from
        sampler = cuqi.sampler.ULA(self.target, self.scale, initial_point=x.ravel())
        sampler.initialize()
        while True:
            seconds, _ = timed(lambda: [sampler.step() for _ in range(THINNING)])
            yield np.asarray(sampler.current_point).reshape(x.shape), THINNING, seconds
