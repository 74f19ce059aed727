"""Lines of Markdown as whole files, each read back by a program that is not ours."""

import json
import subprocess

import pypdfium2
import pytest
import typst

from unscrawl.server.document import exported
from unscrawl.server.document.typesetting import typeset_lines

TEXTS = [
    "# Not a *heading*, nor _this_, `code` or @mention",
    "<img src=x onerror=alert(1)> & [link](x) &amp; https://x.y",
    r"\input{missing} #panic() 5% ^^5c ~ // /* x",
    "- Not a list",
    "= Nor a heading",
    "1. It costs $5 or $6.",
    r"$\input{missing}$ or $x^{$",
]
MATHEMATICS = ["Let ($x^2>0$) hold and", "go on.", r"$$a=1 \\ b=\frac{1}{2}$$"]


def by_pandoc(lines, extension):
    """The paragraphs: text as it is, and each formula as its kind in angle brackets."""
    reader = {"md": "commonmark+tex_math_dollars", "tex": "latex", "typ": "typst"}
    command = ["pandoc", "--from", reader.get(extension, extension), "--to", "json"]
    tree = json.loads(subprocess.check_output(command, input=exported(lines, extension)))
    assert {block["t"] for block in tree["blocks"]} == {"Para"}

    def text(node):
        if node["t"] == "Math":
            return f"<{node['c'][0]['t']}>"
        return node["c"] if node["t"] == "Str" else {"Space": " ", "SoftBreak": " "}[node["t"]]

    return ["".join(map(text, block["c"])) for block in tree["blocks"]]


@pytest.mark.parametrize("extension", ["md", "tex", "typ", "docx"])
def test_text_stays_text_and_mathematics_is_set(extension):
    expected = [*TEXTS, "Let (<InlineMath>) hold and go on.", "<DisplayMath>"]
    assert by_pandoc([*TEXTS, "", *MATHEMATICS], extension) == expected


def test_the_latex_and_typst_files_compile(tmp_path):
    lines = [*TEXTS, *MATHEMATICS, r"$$\text{\textcircled{1}}x\tag{2}$$", "Café\x00\x0b", "a|b<c"]
    (tmp_path / "all.tex").write_bytes(exported(lines, "tex"))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    pdfs = tmp_path / "all.pdf", typst.compile(exported(lines, "typ"), ignore_system_fonts=True)
    for pdf in pdfs:
        with pypdfium2.PdfDocument(pdf) as document:
            text = document[0].get_textpage().get_text_range()
        assert "#panic() 5%" in text
        assert "a|b<c" in text  # Here, since pandoc does not know LaTeX's \textbar.


def test_a_readings_markdown_comes_out_as_it_went_in():
    lines = [
        r"Let $x< y$ cost \$5 \<b\>.",
        r"$$\text{\textcircled{1}}\left(\frac{a}{b}\right)\tag{1}$$",
        r"$$\begin{cases}1 & \text{if }x \\ 0 & y\end{cases}$$",
    ]
    assert exported(lines, "md").decode() == "\n\n".join(lines) + "\n"


def test_a_mistake_stays_text_and_is_named():
    [line] = typeset_lines(["So $x^{$ and $y$"]).lines
    assert (line.error, line.parts[0].text) == ("missing }", "So $x^{$ and ")
    assert "<mi>y</mi>" in line.parts[1].mathml


def test_no_formula_is_offered_in_which_typed_text_would_be_a_command():
    assert typeset_lines(["50% of $x$"]).formats["latex"] == r"\text{50\% of }x"
    assert "latex" not in typeset_lines([r"\input{a} $x$"]).formats


def test_bad_requests(client):
    def status(**body):
        content = json.dumps(body)
        headers = {"content-type": "application/json"}
        return client.post("api/export", content=content, headers=headers).status_code

    assert status(lines=["x"], format="pdf") == status(lines="x", format="md") == 400
    assert status(lines=["x" * 2_000_000], format="md") == 413
    assert status(lines=[], format="docx") == status(lines=["\ud800$\ud800$"], format="docx") == 200
