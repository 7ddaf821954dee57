"""Forward plus back projection on one thread, against ASTRA's CPU projectors and SciPy.

Needs astra-toolbox; run it after `make`. Times are the least CPU time of several runs. Bregma's are
those of calls from Python, so they include its set-up, which the others' do not.
"""

import time

import astra
import numpy as np
from scipy import ndimage

import bregma as bg

PARALLEL = {"angles_deg": np.arange(45) * 4.0, "bins": 500, "shape": 256, "pixel_size": 1.0}
SCANS = {
    "parallel, bins of 1 pixel": PARALLEL | {"bin_size": 1.0},
    "parallel, across the diagonal": PARALLEL | {"bin_size": 256 * 2**0.5 / 500},
    "parallel, across the width": PARALLEL | {"bin_size": 256 / 500},
    "fan": {
        "angles_deg": np.arange(120) * 3.0,
        "bins": 328,
        "shape": 328,
        "pixel_size": 0.12833,
        "bin_size": 0.35,
        "source_to_axis": 110,
        "source_to_detector": 300,
    },
}


def astra_projector(scan, kind):
    """ASTRA's lengths are in pixels."""
    pixel = scan["pixel_size"]
    detector = scan["bin_size"] / pixel, scan["bins"], np.radians(scan["angles_deg"])
    volume = astra.create_vol_geom(scan["shape"], scan["shape"])
    if "source_to_axis" not in scan:
        return astra.create_projector(kind, astra.create_proj_geom("parallel", *detector), volume)
    near, far = scan["source_to_axis"] / pixel, scan["source_to_detector"] / pixel
    geometry = astra.create_proj_geom("fanflat", *detector, near, far - near)
    return astra.create_projector(f"{kind}_fanflat", geometry, volume)


def milliseconds(work, repeats):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return 1e3 * min(once() for _ in range(repeats))


def compare(name, scan):
    side = scan["shape"]
    x = ndimage.gaussian_filter(np.random.default_rng(0).random((side, side)), 2)
    flat = x.ravel().astype(np.float32)
    ours = bg.Scan(scan)
    line = astra.OpTomo(astra_projector(scan, "line"))
    strip = astra_projector(scan, "strip")
    times = [
        milliseconds(lambda: ours.adjoint(ours(x, threads=1), threads=1), 30),
        milliseconds(lambda: line.T @ (line @ flat), 5),
    ]
    for projector in (line.proj_id, strip):
        matrix = astra.matrix.get(astra.projector.matrix(projector)).astype(np.float32)
        times.append(milliseconds(lambda m=matrix: m.T @ (m @ flat), 5))
    theirs = scan["pixel_size"] * (astra.OpTomo(strip) @ flat)
    gap = np.linalg.norm(ours(x).ravel() - theirs) / np.linalg.norm(theirs)
    ratios = "".join(f"{other:7.1f} ms {other / times[0]:4.1f}x" for other in times[1:])
    print(f"{name:30}{times[0]:5.1f} ms{ratios}{gap:12.1e}")


if __name__ == "__main__":
    print(f"{'':30}{'Bregma':>8}{'ASTRA line':>16}{'CSR, line':>16}{'CSR, strip':>16}  from strip")
    for name, scan in SCANS.items():
        compare(name, scan)
