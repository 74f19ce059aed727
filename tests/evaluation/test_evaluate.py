import json
import shutil

import pytest

from unscrawl.evaluation.scores import calibration_error, rate


def evaluated(run, *arguments):
    done = run("evaluate", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def counts(figures):
    return [figures[name]["count"] for name in ("exprate", "within_1", "within_2")]


@pytest.mark.parametrize(
    ("system", "split", "expected"),
    [
        ("uni-mumer-3b", "2014", [815, 891, 924]),
        ("uni-mumer-3b", "2016", [905, 1018, 1069]),
        ("comer-int8", "2014", [564]),
        ("comer-int8", "2016", [641]),
    ],
)
def test_known_answers(run, data, system, split, expected):
    predictions = data / "peers" / f"{system}-{split}.tsv"
    figures = evaluated(
        run, data / "crohme-images.zip", "--split", split, "--predictions", predictions
    )
    assert counts(figures)[: len(expected)] == expected


def test_figures_by_hand(run, labelled, tmp_path):
    # Right but spelt otherwise; one edit away; unparsable and two edits away; missing.
    (tmp_path / "p.tsv").write_text(
        "0\t2x+{3}=4\nsome/folder/1.png\t\\frac{a+b}{3}\n2.png\tx^{2-\n"
    )
    figures = evaluated(run, labelled, "--predictions", tmp_path / "p.tsv")
    assert (figures["samples"], counts(figures)) == (4, [1, 2, 3])
    assert figures["cer"]["percent"] == round(100 * (0 + 1 + 2 + 6) / (6 + 9 + 7 + 6), 2)
    assert figures["syntax_errors"]["count"] == figures["looks_identical"]["count"] == 1
    assert figures["problems"] == {"3.png": "no prediction"}


def test_broken_samples_count_as_wrong_and_stay_text(run, labelled, tmp_path):
    folder = shutil.copytree(labelled, tmp_path / "set")
    with (folder / "labels.txt").open("a") as labels:
        labels.write("<img src=x onerror=alert(1)>\t<script>alert(2)</script>\n")
    figures = evaluated(run, folder, "--report", tmp_path / "report.html")
    assert (figures["samples"], figures["exprate"]["count"]) == (5, 4)
    assert figures["diffusion_alone"]["exprate"]["count"] == 4
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<img src=x" not in page


def test_wilsons_interval():
    assert rate(81, 263)["interval"] == pytest.approx([25.53, 36.62], abs=0.01)


def test_calibration_error_by_hand():
    error = calibration_error([0.95, 0.95, 0.25, 0.25], [True, False, False, False])
    assert error == pytest.approx((0.45 + 0.25) / 2)
