"""Checkpoints: a run that is stopped in any way resumes to the unbroken run's very bits."""

import ctypes
import os
import random
import re
import resource
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import bregma as bg
from long_runs import (
    BLUR,
    CHECKPOINT,
    GIVEN,
    IMAGE,
    MODELS,
    SIGNAL,
    arguments,
    assert_same,
    assert_same_posterior,
    sections,
    start,
    summary_of,
)

LONGER = {"data": np.tile(IMAGE, (3, 3)), "psf": "box:3", "ess": 1500}


def checkpoints_of(process, folder):
    """The contents that the file is seen to have while the process runs."""
    seen = []
    while process.poll() is None:
        if (folder / CHECKPOINT).exists():
            seen.append((folder / CHECKPOINT).read_bytes())
        time.sleep(0.001 * (1 + len(seen) // 20))
    return list(dict.fromkeys(seen))


def holding(folder, content):
    folder.mkdir()
    (folder / CHECKPOINT).write_bytes(content)
    return folder


def section_names(content):
    return [name for name, _, _ in sections(content)]


def await_section(process, folder, word):
    path = folder / CHECKPOINT
    while not (path.exists() and any(word in name for name in section_names(path.read_bytes()))):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def resealed(content):
    xxhash = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxhash.restype, xxhash.argtypes = ctypes.c_uint64, (ctypes.c_char_p, ctypes.c_size_t)
    return content[:-8] + xxhash(content, len(content) - 8).to_bytes(8, "little")


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("model", MODELS)
def test_every_sampler_resumes_to_the_bit(bregma, tmp_path, model):
    words, whole = arguments(tmp_path, MODELS[model]), tmp_path / "whole"
    bregma("sample", *words, "-o", whole)
    with start(bregma, "sample", *words, "-o", tmp_path / "watched") as process:
        seen = checkpoints_of(process, tmp_path / "watched")
    assert_same(tmp_path / "watched", whole)
    last = (whole / CHECKPOINT).read_bytes()
    assert model == "stack" or "solution/run/sampler/offsets" in section_names(last)
    for i, content in enumerate([*seen[1 :: max(len(seen) // 4, 1)], last]):
        bregma("resume", holding(tmp_path / str(i), content), "--threads", 1 + i % 2)
        assert_same(tmp_path / str(i), whole)


@pytest.mark.parametrize("model", ["automatic", "stack"])
def test_runs_killed_at_random_moments_resume_to_the_same_result(bregma, tmp_path, model):
    words, whole = arguments(tmp_path, MODELS[model]), tmp_path / "whole"
    began = time.perf_counter()
    with start(bregma, "sample", *words, "-o", whole):
        pass
    duration, moments, kills = time.perf_counter() - began, random.Random(1), 0
    while kills < 25:
        folder = Path(bregma.new_folder(), "out")
        command = ["sample", *words, "-o", folder]
        for _ in range(3):
            with start(bregma, *command) as process:
                await_section(process, folder, "command")
                time.sleep(moments.uniform(0, duration / 2))
                process.kill()
            kills += process.returncode == -signal.SIGKILL
            command = ["resume", folder]
        bregma(*command)
        assert_same(folder, whole)
        duration *= 0.95


@pytest.fixture(scope="module")
def longer(bregma):
    folder = bregma.new_folder()
    words = arguments(folder, LONGER)
    bregma("sample", *words, "-o", folder / "whole")
    return words, folder / "whole"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_of_the_moment(bregma, longer, tmp_path, number):
    words, whole = longer
    folder = tmp_path / "out"
    rarely = os.environ | {"BREGMA_CHECKPOINT_SECONDS": "1"}
    with start(bregma, "sample", *words, "--ess", 10**7, "-o", folder, env=rarely) as process:
        await_section(process, folder, "histograms")
        process.send_signal(number)
    assert process.returncode == 3
    content = (folder / CHECKPOINT).read_bytes()
    values = {name: content[begin:end] for name, begin, end in sections(content)}
    closed = np.frombuffer(values["solution/run/monitor/length"])[0]
    opened = np.frombuffer(values["solution/run/monitor/open_length"], np.uint64)[0]
    assert closed + opened == summary_of(folder)["sweeps"]
    bregma("resume", folder, "--ess", 1500)
    assert_same_posterior(folder, whole)


def test_a_run_in_instalments_of_time_is_the_unbroken_one(bregma, longer, tmp_path):
    words, whole = longer
    folder = tmp_path / "out"
    bregma("sample", *words, "--max-seconds", 0.002, "-o", folder, expect=3)
    for seconds in (0.01, 0.03, 0.1, 0.2, 0.3):
        bregma("resume", folder, "--max-seconds", seconds, expect=None)
    bregma("resume", folder)
    assert_same(folder, whole)


@pytest.mark.parametrize("command", ["map", "sample"])
def test_a_stack_that_ran_out_of_time_resumes(bregma, tmp_path, command):
    options = {k: v for k, v in MODELS["stack"].items() if k not in ("ess", "keep")}
    words = [command, *arguments(tmp_path, options)]
    bregma(*words, "-o", tmp_path / "whole")
    bregma(*words, "--max-seconds", 0.005, "-o", tmp_path / "out", expect=3)
    bregma("resume", tmp_path / "out")
    assert_same(tmp_path / "out", tmp_path / "whole")


@pytest.mark.parametrize("model", ["tiles", "matrix", "hmc", "stack"])
def test_a_finished_run_is_refined(bregma, tmp_path, model):
    words = arguments(tmp_path, MODELS[model])
    bregma("sample", *words, "-o", tmp_path / "out")
    before = summary_of(tmp_path / "out")
    ess = round(3 * before["ess_p05"])
    bregma("resume", tmp_path / "out", "--ess", ess)
    after = summary_of(tmp_path / "out")
    assert after["ess_p05"] >= after["requested_ess"] == ess
    assert after["sweeps"] > before["sweeps"]
    bregma("sample", *words, "--ess", ess, "--seed", 5, "-o", tmp_path / "other")
    assert_same_posterior(tmp_path / "out", tmp_path / "other")


@pytest.mark.parametrize("model", ["bounds", "power", "hmc", "sensors", "split", "visibilities"])
def test_a_later_sampler_on_another_cpu_adopts_the_chains(bregma, tmp_path, model):
    words, folder = arguments(tmp_path, MODELS[model]), tmp_path / "out"
    bregma("sample", *words, "-o", folder)
    content = (folder / CHECKPOINT).read_bytes()
    (private,) = {n.split("/")[3] for n in section_names(content) if "sampler/" in n and "1" in n}
    older = content.replace(private.encode(), private.replace("1", "0").encode())
    (folder / CHECKPOINT).write_bytes(resealed(older))
    bregma("resume", folder, "--ess", 600, env=os.environ | {"BREGMA_ISA": "baseline"})
    bregma("sample", *words, "--ess", 600, "--seed", 5, "-o", tmp_path / "other")
    assert_same_posterior(folder, tmp_path / "other")


def test_a_resumed_run_keeps_the_beta_of_its_release(bregma, tmp_path):
    data = np.random.default_rng(0).normal(size=(26, 26))
    model = {"sigma": 1, "prior": "hierarchical", "alpha": 4, "starts": 0}
    first = bregma.sample(data, ess=5, **model)
    content = (first.output / CHECKPOINT).read_bytes()
    assert first.summary["beta"] == 1
    older, count = re.subn(rb'("beta": ?)1\.0', rb"\g<1>4.0", content)
    assert count == 1
    (first.output / CHECKPOINT).write_bytes(resealed(older))
    wanted = bregma.sample(data, beta=4, **model)["std"].mean()
    assert first["std"].mean() < 0.8 * wanted
    bregma("resume", first.output, "--ess", 20000)  # which leaves the first draws little weight
    assert first["std"].mean() == pytest.approx(wanted, rel=0.02)


def test_the_stored_checkpoint_is_continued(bregma, tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "checkpoint-1"
    folder = shutil.copytree(stored, tmp_path / "out")
    bregma("resume", folder, "--ess", 1)
    assert np.allclose(np.load(folder / "mean.npy"), np.load(stored / "mean.npy"), rtol=1e-6)
    assert np.allclose(np.load(folder / "upper.npy"), np.load(stored / "upper.npy"), rtol=1e-6)
    bregma("resume", folder, "--ess", 2000)
    bregma("sample", "--config", folder / "config.json", "--seed", 5, "-o", tmp_path / "other")
    assert_same_posterior(folder, tmp_path / "other")


@pytest.fixture
def finished(bregma, tmp_path):
    bregma("sample", *arguments(tmp_path, BLUR | {"chains": 64}), "-o", tmp_path / "out")
    return tmp_path / "out"


def test_a_damaged_checkpoint_is_refused_and_harms_nothing(bregma, finished):
    content = (finished / CHECKPOINT).read_bytes()
    flipped = [content[:i] + bytes([content[i] ^ 1]) + content[i + 1 :] for i in (0, 8, 130, 9999)]
    cases = [(bad, "damaged") for bad in (*flipped, content[:-8], content[:7], content + bytes(8))]
    cases += [(b"", "empty"), (resealed(content[:8] + b"\x09" + content[9:]), "format version 9")]
    for bad, words in cases:
        (finished / CHECKPOINT).write_bytes(bad)
        before = files_of(finished)
        message = bregma("resume", finished, "--ess", 900, expect=2).stderr
        assert words in message and "--config" in message
        assert files_of(finished) == before


def test_changed_inputs_are_named_and_moved_ones_can_be_pointed_to(bregma, finished, tmp_path):
    np.save(tmp_path / "data.npy", IMAGE + 1e-9)
    before = files_of(finished)
    assert "data.npy is not as it was" in bregma("resume", finished, expect=2).stderr
    assert "--lambda does not apply" in bregma("resume", finished, "--lambda", 2, expect=2).stderr
    assert files_of(finished) == before
    np.save(tmp_path / "moved.npy", IMAGE)
    (tmp_path / "paths.json").write_text('{"data": "moved.npy"}')
    bregma("resume", finished, "--config", tmp_path / "paths.json")
    assert (finished / "mean.npy").read_bytes() == before["mean.npy"]


def small_files(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_full_disk_keeps_the_earlier_checkpoint_and_results(bregma, finished):
    before = files_of(finished)
    bregma("resume", finished, "--ess", 900, expect=1, **small_files(1000))
    assert files_of(finished) == before
    run = bregma("resume", finished, "--ess", 900, **small_files(len(before[CHECKPOINT]) - 1))
    assert "the checkpoint is not up to date" in run.stderr
    assert summary_of(finished)["requested_ess"] == 900
    assert (finished / CHECKPOINT).read_bytes() == before[CHECKPOINT]


def test_a_refinement_that_stops_at_once_leaves_the_better_results(bregma, tmp_path):
    folder = tmp_path / "out"
    bregma("sample", *arguments(tmp_path, MODELS["stack"]), "-o", folder)
    before = (folder / "mean.npy").read_bytes()
    run = bregma("resume", folder, "--ess", 5000, "--max-seconds", 0.001, expect=3)
    assert "keeps its earlier results" in run.stderr
    assert (folder / "mean.npy").read_bytes() == before


def test_only_force_replaces_a_checkpoint(bregma, finished, tmp_path):
    folder = holding(tmp_path / "killed", (finished / CHECKPOINT).read_bytes())
    run = bregma("map", *arguments(tmp_path, BLUR), "-o", folder, expect=2)
    assert "bregma resume" in run.stderr
    with pytest.raises(ValueError, match="bregma resume"):
        bg.load(finished).save(folder)
    bg.load(finished).save(folder, force=True)
    assert CHECKPOINT in bregma("resume", folder, expect=2).stderr


@pytest.mark.filterwarnings("ignore::bregma.BregmaWarning")
def test_python_and_the_command_continue_each_other(bregma, tmp_path):
    model = bg.Model(IMAGE, bg.Blur(np.ones((3, 3))), sigma=1)
    whole = model.sample(ess=1000)
    for name in "ab":
        assert not model.sample(ess=1000, max_seconds=0.01, folder=tmp_path / name).converged
    assert np.array_equal(bg.resume(tmp_path / "a").std, whole.std)
    bregma("resume", tmp_path / "b")
    assert np.array_equal(bg.load(tmp_path / "b").std, whole.std)
    with pytest.raises(ValueError, match="seed"):
        bg.resume(tmp_path / "a", seed=4)


def test_a_run_with_an_own_operator_is_continued_by_its_model(tmp_path):
    from scipy.sparse.linalg import aslinearoperator

    operator = aslinearoperator(np.eye(SIGNAL.size))
    model = bg.Model(SIGNAL, operator, prior=bg.TV(GIVEN["lambda"]), sigma=1, shape=SIGNAL.shape)
    first = model.sample(ess=20, chains=2, folder=tmp_path / "out")
    with pytest.raises(ValueError, match=r"Model\.resume"):
        bg.resume(tmp_path / "out")
    assert np.array_equal(model.resume(tmp_path / "out").mean, first.mean)
