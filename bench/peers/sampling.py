"""ESS per second, by the error between two independent runs, and the bias beside it."""

import importlib
from dataclasses import dataclass

import numpy as np

import running
from peers import tuning
from peers.judging import Reference, measure_bregma
from peers.problems import TITLES, options_of

STD_BIAS, MEAN_BIAS = 0.05, 0.1  # the most that the tuning accepts, in deviations
GRID = {
    "leap": tuning.ladder(16),
    "stages": [2, 3, 4, 5, 7, 10, 12, 15, 18, 22, 27, 33, 40, 50, 60, 75, 90, 110],
    "step": [0.25, 0.5, 0.75, 0.95],
    "smoothing": [0.01, 0.03, 0.1, 0.2, 0.4, 1],
}
GRADIENTS = {"w1": 8000, "ct": 4000, "poisson": 8000, "radio": 8000, "shake": 8000}  # of one run
TARGET, W1_RATE = 30, 1000


@dataclass
class Peer:
    title: str
    module: str
    name: str
    start: dict  # of the tuning
    w1_target: int | None

    def make(self, reference, settings):
        from peers.posterior import Posterior

        module = importlib.import_module(f"peers.{self.module}")
        posterior = Posterior(module.BACKEND, reference.options).checked(reference.run)
        return getattr(module, self.name)(posterior, reference.draws, **settings)


SK_ROCK_START = {"stages": 15, "smoothing": 0.2, "step": 0.95}
PEERS = {
    "nuts": Peer("NumPyro NUTS", "with_numpyro", "Nuts", {"leap": 0.1}, 200),
    "whitened": Peer(
        "NumPyro NUTS, whitened", "with_numpyro", "WhitenedNuts", {"leap": 0.024}, 200
    ),
    "skrock": Peer("DeepInverse SK-ROCK", "with_deepinv", "SkRock", SK_ROCK_START, 75),
    "myula": Peer("CUQIpy MYULA", "with_cuqi", "Myula", {"step": 0.95, "smoothing": 0.2}, None),
}


def peers_of(name):
    return {key: peer for key, peer in PEERS.items() if key != "myula" or name == "w1"}


def tune(rows):
    for name in rows:
        reference = Reference(options_of(name))
        for key, peer in peers_of(name).items():

            def trial(settings, _, peer=peer, reference=reference, budget=GRADIENTS[name] / 4):
                found = reference.measure(peer.make(reference, settings), budget)
                cost = float(f"{found.gradients / found.ess:.2g}")  # further digits are noise
                bias = max(abs(found.std_ratio - 1) / STD_BIAS, found.mean_bias / MEAN_BIAS)
                remark = f"std {found.std_ratio:.3f}, bias of the mean {found.mean_bias:.3f}"
                # Too biased a setting loses to all others, but still shows the way to them.
                ranked = cost if bias <= 1 else 1e9 * np.nan_to_num(bias, nan=1e9)
                return ranked, f"{cost:g} gradients an ESS, {remark}"

            tuning.search(f"sampling {name} {key}", GRID, peer.start, trial)


def show(name, title, found, rates, *verdict):
    bias = found.std_ratio, found.mean_bias, found.self_check
    cells = ("" if figure is None else f"{figure:.3f}" for figure in bias)
    running.row(TITLES[name], title, found.ess, found.seconds, *rates, *cells, *verdict)


def report_peer(name, key, reference, ours):
    peer = PEERS[key]
    sampler = peer.make(reference, tuning.settings_of(f"sampling {name} {key}"))
    found, with_warm_up = reference.measure(sampler, GRADIENTS[name]), ""
    if hasattr(sampler, "adapted_step"):
        with_warm_up = found.ess / (found.seconds + running.timed(sampler.adapted_step)[0])
    ratio, wanted = ours.rate / found.rate, peer.w1_target if name == "w1" else TARGET
    target = running.verdict(ratio, wanted) if wanted else ""
    show(name, peer.title, found, (found.rate, with_warm_up), ratio, target)


def report(rows, alone):
    running.table(
        *("Problem", "Sampler", "ESS", "Seconds", "ESS/s without warm-up", "With it"),
        *("Std over the true one", "Bias of the mean, in std", "Self-check"),
        *("Bregma is faster by", "Target"),
    )
    for name in rows:
        options = options_of(name)
        reference = None if alone else Reference(options)
        ours = measure_bregma(options, reference)
        target = running.verdict(ours.rate, W1_RATE, " ESS/s") if name == "w1" else ""
        show(name, "**Bregma**", ours, ("", ours.rate), "", target)
        for key in () if alone else peers_of(name):
            report_peer(name, key, reference, ours)
    print(f"\nSciPy's 256² float32 FFT and its inverse take {running.fft_milliseconds():.2f} ms.")
