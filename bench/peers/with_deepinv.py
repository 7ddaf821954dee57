"""DeepInverse's SK-ROCK and primal-dual iterations, without the bookkeeping of its outer loops."""

from types import SimpleNamespace

import numpy as np
import torch
from deepinv.optim.optim_iterators import CPIteration
from deepinv.sampling import SKRockIterator

from peers.langevin import largest_curvature
from peers.posterior import Backend, single
from peers.splitting import SaddlePoint
from running import timed

DAMPING = 0.05

torch.set_grad_enabled(False)


def product(matrix):
    parts = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), single(matrix.data)
    return torch.sparse_csr_tensor(*map(torch.from_numpy, parts), matrix.shape).mv


BACKEND = Backend(torch, torch.fft, lambda values: torch.tensor(single(values)), product)


class SkRock:
    """The step is a share of the longest that is stable."""

    def __init__(self, posterior, draws, stages, step, smoothing):
        longest = (stages - 0.5) ** 2 * (2 - 4 * DAMPING / 3) - 1.5
        size = step * longest / largest_curvature(posterior, draws[-1], smoothing)
        self.iterator = SKRockIterator(
            {
                "step_size": size,
                "alpha": 1,
                "inner_iter": stages,
                "eta": DAMPING,
                "sigma": smoothing,
            }
        )
        self.stages = stages
        self.data = SimpleNamespace(grad=lambda x, *_: posterior.data.evaluate(x)[1])
        self.prior = SimpleNamespace(grad=lambda x, sigma: posterior.prior.evaluate(x, sigma)[1])

    def chain(self, x, seed):
        torch.manual_seed(seed)
        state = {"x": BACKEND.array(x)}
        while True:
            seconds, state = timed(self.iterator, state, None, None, self.data, self.prior, 0)
            yield state["x"].numpy(), self.stages, seconds


def primal_dual(posterior, start, **settings):
    problem = SaddlePoint(posterior, **settings)
    first = SimpleNamespace(prox=lambda x, *_, gamma: problem.prox(x))
    second = SimpleNamespace(prox_conjugate=lambda dual, *_, **__: problem.conjugate_prox(dual))
    parameters = {"stepsize": problem.step, "stepsize_dual": problem.dual_step, "beta": 1}
    parameters |= {"K": problem.forward, "K_adjoint": problem.adjoint, "lambda": 1, "g_param": None}
    iterator, x = CPIteration(g_first=True, has_cost=False), BACKEND.array(start)
    state = {"est": (x, x, torch.zeros(problem.duals))}
    while True:
        state = iterator(state, first, second, parameters, None, None)
        yield state["est"][0].numpy()
