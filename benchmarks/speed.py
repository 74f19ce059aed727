"""Times unscrawl through each interface, beside its peers. Run it with nothing else going on.

    python benchmarks/speed.py IMAGES [--every N] [--peer "COMMAND"] [--pages PAGES]
        [--older CHECKOUT] [--quick] [--only NAME ...] [--plot OUT.png]

IMAGES is a CROHME split, unpacked: caption.txt and img/. COMMAND reads the same images with another
system and prints JSON with `exprate`, `mean_ms`, `median_ms` and `p95_ms`. PAGES is a set of whole
pages, as `unscrawl evaluate` takes. CHECKOUT is another version of this repository, whose
dependencies must be installed too. --quick takes about five minutes on two cores: it repeats less,
takes every third page, and leaves out the slowest parts.
"""

import argparse
import base64
import http.client
import json
import os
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
import workloads
from timing import row, timed

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.datasets.pages import PageSet
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import score_sample
from unscrawl.latex import from_label
from unscrawl.latex.words import is_word
from unscrawl.rendering import render

UNSCRAWL = [sys.executable, "-m", "unscrawl"]
QUICK = ["python", "long_lines", "pages", "start", "command_line", "document", "http"]
SLOW = ["load", "drawing", "training", "arithmetic"]
DOCUMENT_PAGES = 200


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


def against(other, ours, name):
    return f"{np.mean(other) / np.mean(ours):.1f} times as fast as {name}"


class Benchmark:
    def __init__(self, arguments, scratch):
        self.images, self.older, self.quick = arguments.images, arguments.older, arguments.quick
        self.scratch, self.points, self.repeats = scratch, {}, 7 if self.quick else 20
        self.samples = sorted(Dataset(self.images), key=lambda s: s.name)[:: arguments.every]
        self.files = [next((self.images / "img").glob(f"{s.name}.*")) for s in self.samples]
        typical = np.argsort([len(s.label) for s in self.samples])[len(self.samples) // 2]
        self.inputs = workloads.crops(workloads.handwriting(self.files[typical]))
        sheets = list(PageSet(arguments.pages)) if arguments.pages else []
        self.sheets = [sheet.content for sheet in sheets[:: 3 if self.quick else 1]]

    def file(self, content):
        (path := self.scratch / str(hash(content))).write_bytes(content)
        return path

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
            note = f"ExpRate {100 * np.mean(right):.1f}"
            if "peer" in self.points:
                note += f"; {against(self.points['peer'][0], times, 'the peer')}"
            row(f"Python: the split, {name}", times, note)
        for name, content in self.inputs.items():
            times, results = timed(unscrawl.read, [content] * (self.repeats + 1))
            words = sum(is_word(symbol.latex) for symbol in results[0].symbols)
            row(f"Python: {name}", times[1:], f"{words} words" if words else "")
        labels = [sample.label for sample in self.samples]
        row(
            "Python: rendering a new formula", timed(render.__wrapped__, map(from_label, labels))[0]
        )
        pairs = zip(labels[::2], labels[1::2], strict=False)
        row(
            "Python: `compare`, two new formulas",
            timed(lambda pair: unscrawl.compare(*pair), pairs)[0],
        )

    def long_lines(self):
        """A formula of seven symbols in one row, written 5 and 50 times over."""
        file = next(
            file
            for file, sample in zip(self.files, self.samples, strict=True)
            if len(sample.label.split()) == 7 and "{" not in sample.label
        )
        means = []
        for symbols in (35, 350):
            line = workloads.repeated(workloads.handwriting(file), symbols // 7)
            times, results = timed(unscrawl.read, [line] * (1 + self.repeats // 2))
            means.append(times[1:].mean())
            note = (
                f"{len(results[0].symbols)} read; {means[-1] / means[0]:.1f} times the time of 35"
            )
            row(f"Python: a line of {symbols} symbols", times[1:], note)

    def pages(self):
        """Page by page in turn with RapidOCR, so that both meet the same load on the machine."""
        if not self.sheets:
            return
        from rapidocr import RapidOCR

        readers = RapidOCR(), lambda sheet: unscrawl.read(sheet).to("markdown")
        sheets = [self.sheets[0], *self.sheets]
        theirs, ours = np.hstack([[timed(read, [s])[0] for read in readers] for s in sheets])[:, 1:]
        row(f"RapidOCR: {len(self.sheets)} pages, text only", theirs)
        row(f"Python: {len(self.sheets)} pages", ours, against(theirs, ours, "RapidOCR"))

    def start(self):
        """From starting the command to its answer, in turn with the older version."""
        versions = {"now": Path(unscrawl.__file__).parents[1]}
        if self.older:
            versions["older"] = self.older.resolve() / "src"
        files = {"a clean formula": self.files[0]}
        files |= {n: self.file(self.inputs[n]) for n in ("a small scan", "a 12-megapixel JPEG")}
        for name, file in files.items():

            def read(source, file=file):
                environment = os.environ | {"PYTHONPATH": str(source)}
                command = [*UNSCRAWL, "read", file]
                subprocess.run(command, env=environment, capture_output=True, check=True)

            rounds = [timed(read, versions.values())[0] for _ in range(self.repeats + 1)]
            now, *older = np.transpose(rounds[1:])
            note = ""
            for times in older:
                row(f"Start to answer, the older version: {name}", times)
                note = f"{np.median(now) / np.median(times):.2f} of the older version's median"
            row(f"Start to answer: {name}", now, note)

    def document(self):
        """A long PDF from the command line, watched as each page is printed."""
        file = self.file(workloads.document(self.files, DOCUMENT_PAGES))
        start, memory, printed = time.perf_counter(), [], []
        with psutil.Popen(
            [*UNSCRAWL, "read", file], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as child:
            for _ in child.stdout:
                printed.append(time.perf_counter() - start)
                memory.append(child.memory_info().rss / 1e6)
                busy = sum(child.cpu_times()[:2]) / printed[-1]
        assert (child.returncode, len(printed)) == (0, DOCUMENT_PAGES)
        peaks = ", ".join(f"{quarter.max():.0f}" for quarter in np.array_split(memory, 4))
        note = f"{peaks} MB by quarter; {busy:.2f} cores; first page after {printed[0]:.1f} s"
        name = f"Command line: a PDF of {DOCUMENT_PAGES} pages"
        row(name, [1000 * printed[-1]], note, DOCUMENT_PAGES)

    def command_line(self):
        def command(name, runs, pictures=1):
            times, peaks = timed(process, [UNSCRAWL + arguments for arguments in runs])
            row(f"Command line: {name}", times, f"{max(peaks):.0f} MB", pictures)

        for name in ("a small scan", "print", "a line with words", "a 12-megapixel JPEG"):
            command(name, [["read", self.file(self.inputs[name])]] * (self.repeats // 2))
        if self.sheets:
            runs = [["read", self.file(sheet), "--format", "markdown"] for sheet in self.sheets]
            command(f"{len(runs)} pages, one a run", runs)
        spread = [self.files[n] for n in np.linspace(0, len(self.files) - 1, 500, dtype=int)]
        for count in (500,) if self.quick else (500, 5000):
            folder = self.scratch / str(count)
            folder.mkdir()
            for n, file in enumerate(islice(cycle(spread), count)):
                (folder / f"{n}{file.suffix}").write_bytes(file.read_bytes())
            command(f"a folder of {count:,}", [["read", folder]], count)
        if not self.quick:
            command(
                "`evaluate` the whole split", [["evaluate", self.images]], len(Dataset(self.images))
            )
        command("`compare`", [["compare", "a+b", "a+c"]] * 5)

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
                row(f"HTTP: {name}", timed(post, [content] * (self.repeats + 1))[0][1:])
            if self.sheets:
                row(f"HTTP: {len(self.sheets)} pages", timed(post, self.sheets)[0])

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

    def drawing(self):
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
            row("Drawing page: end of a stroke to the answer", page.evaluate("delays"))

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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth image by name")
    parser.add_argument("--peer")
    parser.add_argument("--pages", type=Path)
    parser.add_argument("--older", type=Path)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", choices=QUICK + SLOW)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    print("| | Median ms | Mean ms | p95 ms | A second | |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        # Each command starts from compiled modules, as an installed one does.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "compiled"))
        benchmark = Benchmark(arguments, Path(scratch))
        process([*UNSCRAWL, "read", benchmark.file(benchmark.inputs["a line with words"])])
        if arguments.peer:
            benchmark.peer(arguments.peer)
        for part in arguments.only or (QUICK if arguments.quick else QUICK + SLOW):
            getattr(benchmark, part)()
    if arguments.plot:
        benchmark.plot(arguments.plot)


if __name__ == "__main__":
    main()
