"""Runs the code in the README and the docs.

The fenced blocks of a page run in order, in one new folder that holds photo.png, sharp.png and
kernel.png: every `python` block, in one namespace; every `c` block, as a whole program built
against the installed library; and every `sh` block with a line that starts with bregma or
build/bregma. A fence such as "```sh no-run" leaves its block out.
"""

import os
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from installing import ROOT, compile_c, install_library, run

FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)
CALLS_BREGMA = re.compile(r"^(build/)?bregma\b", re.MULTILINE)


def runnable_blocks(text):
    for match in FENCE.finditer(text):
        indent, language, code = match.groups()
        code = re.sub(f"(?m)^{indent}", "", code)
        if language in ("python", "c") or (
            language in ("sh", "bash") and CALLS_BREGMA.search(code)
        ):
            # Blank lines in front make messages give the page's own line numbers.
            yield language, "\n" * text.count("\n", 0, match.start(3)) + code


PAGES = {
    str(page.relative_to(ROOT)): blocks
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    if (blocks := list(runnable_blocks(page.read_text(encoding="utf-8"))))
}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    return install_library(tmp_path_factory.mktemp("prefix"))


@pytest.fixture
def workplace(bregma, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'build'}:{os.environ['PATH']}")
    Path("build").mkdir()
    Path("build/bregma").symlink_to(bregma.program)
    rng = np.random.default_rng(0)
    sharp = np.kron(rng.integers(30, 220, (4, 5)), np.ones((10, 10)))
    kernel = np.outer([1, 4, 1], [1, 4, 1])
    photo = ndimage.convolve(sharp, kernel / kernel.sum()) + rng.normal(0, 2, sharp.shape)
    for name, values in {"sharp": sharp, "kernel": kernel, "photo": photo}.items():
        Image.fromarray(values.round().astype(np.uint8)).save(f"{name}.png")
    yield tmp_path
    plt.close("all")


def test_blocks_are_chosen_by_their_fence_and_content():
    text = (
        "```sh\nmake\n```\n```c no-run\nx\n```\n  ```sh\n  bregma demo\n  ```\n```python\n1\n```\n"
    )
    found = [(language, code.strip()) for language, code in runnable_blocks(text)]
    assert found == [("sh", "bregma demo"), ("python", "1")]
    assert {"docs/python.md", "docs/c.md"} <= PAGES.keys()


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("page", PAGES)
def test_the_code_of_a_page_runs(page, workplace, libraries):
    namespace = {"__name__": "__main__"}
    for language, code in PAGES[page]:
        if language == "python":
            exec(compile(code, ROOT / page, "exec"), namespace)
        elif language == "c":
            Path("block.c").write_text(code, encoding="utf-8")
            compile_c("block.c", "block", libraries)
            run(workplace / "block")
        else:
            run("bash", "-euo", "pipefail", "-c", code)
