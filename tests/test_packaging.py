import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_holds_the_model_and_the_page_and_reads_by_itself(examples, tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={tmp_path}",
    ]
    subprocess.run(build, cwd=Path(__file__).parent.parent, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/unscrawl/server/page/main.js").exists()
    code = "import sys, unscrawl; print(unscrawl.__file__, unscrawl.read(sys.argv[1]))"
    command = [sys.executable, "-c", code, examples / "integral.json"]
    printed = subprocess.run(command, cwd=tmp_path / "site", capture_output=True, text=True).stdout
    assert printed.startswith(str(tmp_path))
    assert printed.endswith("\\int_{0}^{1}x^{2}dx=\\frac{1}{3}\n")
