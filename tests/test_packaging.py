import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
NEEDED = re.compile(
    r"""unscrawl-[^/]+\.dist-info/.+ | unscrawl/(
        .+\.py | py\.typed
        | (page_)?model/(\w+\.onnx | weights\.safetensors | manifest\.json | [A-Z_]+\.md)
        | rendering/fonts/(STIXTwoMath-Regular\.otf | OFL\.txt)
        | server/page/.+\.(html | css | js | svg)
        | terms\.txt | decoding/ngrams\.npz
    )""",
    re.VERBOSE,
)


def test_the_wheel_holds_the_model_and_the_page_and_reads_by_itself(examples, tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={tmp_path}",
    ]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert [name for name in wheel.namelist() if not NEEDED.fullmatch(name)] == []
    assert (tmp_path / "site/unscrawl/server/page/main.js").exists()
    code = "import sys, unscrawl; print(unscrawl.__file__, unscrawl.read(sys.argv[1]))"
    command = [sys.executable, "-c", code, examples / "integral.json"]
    printed = subprocess.run(command, cwd=tmp_path / "site", capture_output=True, text=True).stdout
    assert printed.startswith(str(tmp_path))
    assert printed.endswith("\\int_{0}^{1}x^{2}dx=\\frac{1}{3}\n")


@pytest.mark.skipif(os.name != "posix", reason="needs bash")
def test_run_names_a_missing_python_and_keeps_the_old_environment(tmp_path):
    shutil.copy(ROOT / "run", tmp_path)
    (tmp_path / ".python-version").write_text("3.999\n")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/python").symlink_to(sys.executable)
    done = subprocess.run([tmp_path / "run", "read"], cwd="/", capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("unscrawl: needs Python 3.999; install it")
    assert (tmp_path / ".venv/bin/python").exists()
