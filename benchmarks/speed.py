"""Times unscrawl through each interface, beside a peer. Run it with nothing else going on.

    python benchmarks/speed.py IMAGES [--peer "COMMAND"] [--plot OUT.png] [--only NAME ...]

IMAGES is a CROHME split, unpacked: caption.txt and img/. COMMAND reads the same split with another
system and prints JSON with `exprate`, `mean_ms`, `median_ms` and `p95_ms`.
"""

import argparse
import base64
import http.client
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from forms import on_page, saved, zoomed
from PIL import Image, ImageOps
from timing import row, timed

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import score_sample
from unscrawl.latex import from_label
from unscrawl.rendering import render

EXAMPLES = Path(__file__).parent.parent / "examples"
UNSCRAWL = [sys.executable, "-m", "unscrawl"]


def process(command):
    """Runs it, and returns its peak memory in MB."""
    child, peak = (
        psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        0,
    )
    while child.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, child.memory_info().rss)
        time.sleep(0.005)
    assert child.returncode == 0, command
    return peak / 1e6


class Benchmark:
    def __init__(self, images, scratch):
        self.images, self.scratch = images, scratch
        self.samples = list(Dataset(images))
        self.files = [next((images / "img").glob(f"{s.name}.*")) for s in self.samples]
        self.points = {}
        scan = Image.open(EXAMPLES / "quadratic.png").convert("L")
        typical = sorted(self.samples, key=lambda sample: len(sample.label))[len(self.samples) // 2]
        line = ImageOps.invert(Image.open(self.files[self.samples.index(typical)]).convert("L"))
        symbols = len(unscrawl.read(line).symbols)
        grain = np.random.default_rng(0).normal(215, 4, (3000, 4000))
        photo = np.asarray(on_page(zoomed(line, 5), (4000, 3000))) / 255 * grain
        self.inputs = {
            "one symbol": json.dumps([[[0, 5], [9, 0], [15, 9], [0, 30], [18, 30]]]).encode(),
            "150 symbols": saved(Image.fromarray(np.tile(line, (1, -(-150 // symbols))))),
            "a small scan": saved(scan),
            "ink": (EXAMPLES / "integral.json").read_bytes(),
            "a 1.2-megapixel JPEG": saved(
                Image.fromarray(photo.astype(np.uint8)).resize((1265, 949)).convert("RGB"),
                "JPEG",
                quality=90,
            ),
            "a 12-megapixel JPEG": saved(
                Image.fromarray(photo.astype(np.uint8)).convert("RGB"), "JPEG", quality=90
            ),
        }

    def peer(self, command):
        peer = json.loads(
            subprocess.run(shlex.split(command), capture_output=True, check=True).stdout
        )
        times = " | ".join(str(peer[f"{name}_ms"]) for name in ("median", "mean", "p95"))
        print(f"| Peer | {times} | {1000 / peer['mean_ms']:.1f} | ExpRate {peer['exprate']} |")
        self.points["peer"] = peer["mean_ms"], peer["exprate"]

    def python(self):
        settings = {"default": {}}
        for decoding, steps in (("mask-predict", 1), ("mask-predict", 10), ("random", 10)):
            settings[f"{decoding}, steps {steps}"] = {"decoding": decoding, "steps": steps}
        for name, options in settings.items():
            recognizer = unscrawl.Recognizer.load(**options)
            recognizer.warm_up()
            times, results = timed(recognizer.read, self.files)
            right = [
                score_sample(Outcome.of(*pair)).within(0)
                for pair in zip(self.samples, results, strict=True)
            ]
            self.points[name] = times.mean(), 100 * np.mean(right)
            row(f"Python: the split, {name}", times, f"ExpRate {100 * np.mean(right):.1f}")
        for name, content in self.inputs.items():
            row(f"Python: {name}", timed(unscrawl.read, [content] * 21)[0][1:])
        labels = [sample.label for sample in self.samples]
        row(
            "Python: rendering a new formula", timed(render.__wrapped__, map(from_label, labels))[0]
        )
        pairs = zip(labels[::2], labels[1::2], strict=False)
        row(
            "Python: `compare`, two new formulas",
            timed(lambda pair: unscrawl.compare(*pair), pairs)[0],
        )

    def command_line(self):
        def command(name, arguments, repeats, pictures=1):
            times, peaks = timed(process, [UNSCRAWL + arguments] * repeats)
            row(f"Command line: {name}", times, f"{max(peaks):.0f} MB", pictures)

        for name in ("a small scan", "a 12-megapixel JPEG"):
            (self.scratch / "input").write_bytes(self.inputs[name])
            command(name, ["read", self.scratch / "input"], 7)
        spread = [self.files[n] for n in np.linspace(0, len(self.files) - 1, 500, dtype=int)]
        for count in (500, 5000):
            folder = self.scratch / str(count)
            folder.mkdir()
            for n, file in enumerate(islice(cycle(spread), count)):
                (folder / f"{n}{file.suffix}").write_bytes(file.read_bytes())
            command(f"a folder of {count:,}", ["read", folder], 1, count)
        command("`evaluate` the split", ["evaluate", self.images], 1, len(self.files))
        command("`compare`", ["compare", "a+b", "a+c"], 5)

    @contextmanager
    def server(self):
        with psutil.Popen(
            [*UNSCRAWL, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
        ) as child:
            try:
                self.url = child.stderr.readline().split()[-1]
                yield child
            finally:
                child.terminate()

    def connect(self):
        connection = http.client.HTTPConnection(self.url.split("/")[2])

        def post(body, path="/api/read"):
            connection.request("POST", path, body)
            response = connection.getresponse()
            assert response.status < 500
            return json.loads(response.read())

        return post

    def http(self):
        with self.server():
            post = self.connect()
            row("HTTP: the split", timed(post, [sample.content for sample in self.samples])[0])
            for name, content in self.inputs.items():
                row(f"HTTP: {name}", timed(post, [content] * 20)[0])

    def load(self):
        """5,000 requests from 16 clients, a tenth malformed. Each answer must be the right one."""
        expected = [result.latex for result in unscrawl.Recognizer.load().read_many(self.files)]

        def ask(post, number):
            content = self.samples[number % len(expected)].content
            malformed = number % 10 == 0
            content = content[: number % 97] if malformed else content
            if number % 3:
                answer = post(content)
            else:
                uri = "data:;base64," + base64.b64encode(content).decode()
                answer = post(json.dumps({"src": uri}), "/v3/text")
            latex = answer.get("latex", answer.get("latex_styled"))
            assert "error" in answer if malformed else latex == expected[number % len(expected)]

        def client(numbers):
            post = self.connect()
            return timed(lambda number: ask(post, number), numbers)[0]

        with self.server() as child, ThreadPoolExecutor(16) as pool:
            times, memory = [], []
            for start in range(0, 5000, 1000):
                times += pool.map(client, [range(start + n, start + 1000, 16) for n in range(16)])
                memory.append(f"{child.memory_info().rss / 1e6:.0f}")
        row("HTTP: 5,000 from 16 clients", np.concatenate(times), f"{', '.join(memory)} MB", 16)

    def page(self):
        """From the pen's lifting to the frame that shows the new answer."""
        from playwright.sync_api import sync_playwright

        script = """() => { window.delays = []; let lifted;
            addEventListener("pointerup", () => (lifted = performance.now()), true);
            const note = () => delays.push(performance.now() - lifted);
            new MutationObserver(() => requestAnimationFrame(note))
                .observe(document.getElementById("typeset"), { childList: true }) }"""
        with self.server(), sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(self.url)
            page.evaluate(script)
            strokes = json.loads(self.inputs["ink"])
            for n, stroke in enumerate(
                [np.add(s, (220 + 400 * k, 160)) for k in (0, 1) for s in strokes]
            ):
                page.mouse.move(*stroke[0].tolist())
                page.mouse.down()
                for point in stroke.tolist():
                    page.mouse.move(*point)
                page.mouse.up()
                while page.evaluate("delays.length") <= n:
                    time.sleep(0.05)
            row("Page: end of a stroke to the answer", page.evaluate("delays"))

    def training(self):
        import in_torch

        in_torch.training(self.scratch)

    def arithmetic(self):
        import in_torch

        in_torch.arithmetic(self.samples)

    def plot(self, path):
        from matplotlib import pyplot

        figure, axes = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
        for name, point in self.points.items():
            axes.scatter(*point, label=name)
        axes.set(xscale="log", xlabel="Mean time a picture (ms)", ylabel="ExpRate (%)")
        axes.legend()
        figure.savefig(path, dpi=100)


def main():
    parts = ["python", "command_line", "http", "load", "page", "training", "arithmetic"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    print("| | Median ms | Mean ms | p95 ms | A second | |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.images, Path(scratch))
        if arguments.peer:
            benchmark.peer(arguments.peer)
        for part in arguments.only:
            getattr(benchmark, part)()
    if arguments.plot:
        benchmark.plot(arguments.plot)


if __name__ == "__main__":
    main()
