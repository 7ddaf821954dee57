"""Measuring a sampler by two independent runs, and its bias against long runs of Bregma."""

from dataclasses import dataclass

import numpy as np

import running

PAIRS = 4
CHECKS = 20  # the most draws of a run that enter its self-check


@dataclass
class Measured:
    """Of one run, on average over the two."""

    ess: float
    seconds: float
    self_check: float
    std_ratio: float | None = None
    mean_bias: float | None = None
    gradients: float | None = None

    @property
    def rate(self):
        return self.ess / self.seconds


def measure_bregma(options, reference=None):
    """Its runs are short, and where they stop varies, so there are several pairs."""
    runs = [running.run("sample", options | {"seed": 5 + k}) for k in range(2 * PAIRS)]
    if not all(run.summary["converged"] for run in runs):
        raise RuntimeError("Bregma stopped short")
    means = [run.arrays["mean"] for run in runs]
    std = np.sqrt(np.mean([run.arrays["std"] ** 2 for run in runs], axis=0))
    pairs = zip(means[::2], means[1::2], strict=True)
    found = Measured(
        np.mean([running.true_ess(*pair, reference.std if reference else std) for pair in pairs]),
        np.mean([run.seconds for run in runs]),
        np.mean([run.summary["self_check"]["value"] for run in runs]),
    )
    if reference:
        found.std_ratio = np.sqrt(np.mean((std / reference.std) ** 2))
        found.mean_bias = reference.mean_bias(*means[:2])
    return found


class Reference:
    def __init__(self, options):
        from peers.posterior import EXACT, Posterior

        self.options = options
        self.run = running.run("sample", options | {"ess": 800, "keep": 64, "seed": 3})
        self.other_mean = running.run("sample", options | {"seed": 4}).arrays["mean"]
        self.mean, self.std, self.draws = (self.run.arrays[key] for key in ("mean", "std", "draws"))
        self.exact = Posterior(EXACT, options).checked(self.run)

    def mean_bias(self, first, second):
        """In deviations. Four independent errors leave only the squared bias in this product."""
        square = np.mean((first - self.mean) * (second - self.other_mean) / self.std**2)
        return np.sqrt(np.maximum(square, 0))

    def follow(self, chain, budget):
        """The mean, then seconds, gradients, the variance ratio and the self-check.

        Deviations are from the true mean, so an exact chain gives a ratio of 1 however short it is.
        """
        total, squares, checks, seconds, gradients = 0, [], [], 0, 0
        for x, cost, took in chain:
            total, seconds, gradients = total + x.astype(float), seconds + took, gradients + cost
            squares.append(np.mean(((x - self.mean) / self.std) ** 2))
            if gradients >= (len(checks) + 1) * budget / CHECKS:
                checks.append(np.mean((x - self.run.arrays["map"]) * self.exact.evaluate(x)[1]))
            if gradients >= budget:
                break
        return total / len(squares), (seconds, gradients, np.mean(squares), np.mean(checks))

    def measure(self, sampler, budget):
        """The runs start from independent exact draws, so one that stays put has an ESS of 1."""
        runs = (self.follow(sampler.chain(self.draws[k], k + 1), budget) for k in range(2))
        means, figures = zip(*runs, strict=True)
        seconds, gradients, variance, check = np.mean(figures, axis=0)
        ess = running.true_ess(*means, self.std)
        return Measured(ess, seconds, check, np.sqrt(variance), self.mean_bias(*means), gradients)
