import io
import json
import struct
import sys
import zlib

import numpy as np
import pytest
from forms import FORMS, on_page, saved, zoomed
from handwriting import inkml, neat_ink
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from unscrawl import Ink
from unscrawl.errors import InputError, LimitError, NoHandwritingError, OptionError
from unscrawl.inputs.cleaning import InkLevels, ink_map
from unscrawl.inputs.dithering import undithered

LATEX = r"2x+3=\frac{a}{4}"


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form_reads_the_same(recognizer, picture, form):
    assert recognizer.read(FORMS[form](picture(LATEX))).latex == LATEX


def test_images_and_arrays(recognizer, picture):
    image = picture(LATEX)
    grey = np.asarray(image)
    arrays = [
        grey,
        grey / 255,
        grey < 128,
        grey[..., None],
        np.dstack([grey] * 3),
        grey * np.int64(99),
    ]
    assert {recognizer.read(source).latex for source in [image, *arrays]} == {LATEX}


def test_an_open_file(recognizer, examples):
    path = examples / "integral.json"
    with path.open("rb") as file:
        assert recognizer.read(file) == recognizer.read(path)
    with pytest.raises(InputError, match="closed file"):
        recognizer.read(file)
    assert recognizer.read(io.BytesIO(path.read_bytes())).latex == recognizer.read(path).latex
    with path.open() as text, pytest.raises(InputError, match="binary mode"):
        recognizer.read(text)


@pytest.mark.parametrize("region", [np.array([0, 90, 300, 200]), np.float32([0, 90, 300, 200])])
def test_an_array_as_a_region(recognizer, picture, region):
    page = Image.new("L", (300, 200), 255)
    page.paste(picture("x+2"), (10, 10))
    page.paste(picture("3a-4"), (10, 110))
    assert recognizer.read(page, region=region).latex == "3a-4"


@pytest.mark.parametrize(
    "region", ["1,2,3,4", 5, [1, 2, 3], np.eye(4), [0, 0, 9, None], [10**999] * 4]
)
def test_what_is_not_a_region(recognizer, picture, region):
    with pytest.raises(OptionError, match="four numbers"):
        recognizer.read(picture("x"), region=region)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PDF"])
@pytest.mark.parametrize(("ink", "paper"), [(20, 250), (60, 210), (30, 140)])
def test_a_dithered_scan(recognizer, picture, kind, ink, paper):
    page = on_page(zoomed(picture(LATEX), 2), (1000, 700))
    scan = page.point(lambda level: ink + level * (paper - ink) // 255).convert("1")
    options = {"resolution": 200} if kind == "PDF" else {}
    assert recognizer.read(saved(scan, kind, **options)).latex == LATEX


def test_a_clean_black_and_white_scan_is_not_blurred(picture):
    scan = np.asarray(picture(LATEX).convert("1", dither=Image.Dither.NONE).convert("L"))
    assert undithered(scan) is scan


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_a_transparent_picture_is_turned_once(recognizer, picture, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    layer = Image.new("RGBA", picture(LATEX).size)
    layer.putalpha(ImageOps.invert(picture(LATEX)))
    turned = layer.transpose(Image.Transpose.ROTATE_90)
    assert recognizer.read(saved(turned, kind, exif=exif)).latex == LATEX


@pytest.mark.parametrize("before", [b"\xef\xbb\xbf", b"<br>Notice\n", b"\0" * 1000])
def test_a_pdf_with_bytes_before_its_header(recognizer, picture, before):
    assert recognizer.read(before + saved(picture(LATEX), "PDF")).latex == LATEX


def test_a_pdf_with_a_password(recognizer, picture):
    key = b"<" + b"ab" * 32 + b">"
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >>" % (key, key)
    locked = saved(picture("x"), "PDF").replace(b"trailer\n<<", b"trailer\n<< " + lock)
    with pytest.raises(InputError, match="with a password"):
        recognizer.read(locked)


def test_without_its_extra_only_heic_is_refused(recognizer, picture, monkeypatch):
    heic = FORMS["HEIC"](picture(LATEX))
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r'pip install "\.\[heic\]"'):
        recognizer.read(heic)
    assert recognizer.read(saved(picture(LATEX), "AVIF", speed=10)).latex == LATEX


def test_ink_in_every_spelling(recognizer, bank):
    ink = neat_ink(LATEX, bank)
    strokes = [stroke.tolist() for stroke in ink.strokes]
    timed = [[[x * 1e-4, y * 1e-4, 17, 0.5] for x, y in stroke] for stroke in strokes]
    channels = '<traceFormat><channel name="Y"/><channel name="X"/></traceFormat>'
    differences = "".join(
        f"<trace>{s[0][0]} {s[0][1]},"
        + ",".join(f"'{x:.2f}'{y:.2f}" for x, y in np.diff(s, axis=0))
        + "</trace>"
        for s in strokes
    )
    sources = [
        ink,
        json.dumps([*timed, []]).encode(),
        json.dumps(strokes, indent=2).encode("utf-8-sig"),
        json.dumps(strokes).encode("utf-16"),
        inkml(ink).encode("utf-16"),
        inkml(Ink(stroke[:, ::-1] for stroke in ink.strokes), channels).encode(),
        f"<ink>{differences}</ink>".encode(),
    ]
    assert [recognizer.read(source).latex for source in sources] == [LATEX] * len(sources)


def test_a_stroke_of_one_point_leaves_a_dot():
    pixels, frame = Ink([[[0, 0], [0, 30]], [[20, 30]]]).drawn()
    x, y = frame.apply(np.array([20, 30])).astype(int)
    assert pixels[y, x] < 100


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_pages(recognizer, picture, tmp_path, kind):
    path = tmp_path / "pages"
    picture("x+2").save(path, kind, save_all=True, append_images=[picture("3a-4")])
    results = [(result.source, result.latex) for result in recognizer.read_many([path])]
    assert results == [(f"{path}#page=1", "x+2"), (f"{path}#page=2", "3a-4")]
    with pytest.raises(InputError, match="several pages"):
        recognizer.read(path)


@pytest.mark.parametrize("squared", [False, True])
def test_pencil_on_a_whole_ruled_page(recognizer, picture, squared):
    paper = np.full((900, 700), 240.0)
    paper[20::38] = paper[21::38] = 175
    if squared:
        paper[:, 9::38] = paper[:, 10::38] = 175
    photo = paper * (0.5 + np.asarray(on_page(picture(LATEX), (700, 900))) / 510)
    tilted = Image.fromarray(photo.astype(np.uint8)).rotate(
        1.5, Image.Resampling.BICUBIC, fillcolor=240
    )
    assert recognizer.read(tilted).latex == LATEX


def test_stacked_fraction_bars_are_not_taken_for_rules():
    bars = np.full((160, 300), 255, np.uint8)
    bars[40:130:40, 10:290] = bars[41:130:40, 10:290] = 0
    np.testing.assert_array_equal(ink_map(bars, InkLevels()), 255 - bars)


def test_writing_under_a_screens_mesh(recognizer, picture):
    page = np.asarray(picture(LATEX).resize(tuple(2 * side for side in picture(LATEX).size)))
    mesh = 120 + 60 * np.sin(1.3 * np.indices(page.shape).sum(0))
    assert recognizer.read((mesh * (0.2 + page / 320)).astype(np.uint8)).latex == LATEX
    with pytest.raises(NoHandwritingError):
        recognizer.read(mesh.astype(np.uint8))


def test_blank_pages(recognizer):
    shaded = np.linspace(120, 230, 900) + np.random.default_rng(0).normal(0, 3, (600, 900))
    blanks = [Image.new("L", (1, 1)), Image.new("RGBA", (90, 60)), shaded.astype(np.uint8), b"[]"]
    for blank in blanks:
        with pytest.raises(NoHandwritingError, match="no handwriting found"):
            recognizer.read(blank)


def test_other_pictures_are_refused_or_doubted(recognizer):
    rng = np.random.default_rng(0)
    blotches = Image.fromarray(rng.integers(0, 256, (12, 16, 3), np.uint8)).resize((640, 480))
    fractal = Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 60)
    for other in (rng.integers(0, 256, (300, 400), np.uint8), blotches, fractal):
        try:
            assert recognizer.read(other).confidence < 0.1
        except InputError:
            continue


def png_of(width, height):
    """A header that promises more than the file holds."""
    data = saved(Image.new("L", (8, 8)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_limits(recognizer):
    pages = io.BytesIO()
    Image.new("L", (2, 2)).save(
        pages, "TIFF", save_all=True, append_images=[Image.new("L", (2, 2))] * 500
    )
    many_points = json.dumps([[[0, 0]] * 200_001]).encode()
    for source in (png_of(11_000, 11_000), png_of(90_000, 90_000), many_points, pages.getvalue()):
        with pytest.raises(LimitError, match="limit"):
            recognizer.read(source)


def test_too_much_writing_is_refused_and_not_cut_short(recognizer, picture):
    with pytest.raises(LimitError, match="limit") as refusal:
        recognizer.read(np.tile(picture("2x+3=4a-b"), (1, 60)))
    assert "no handwriting" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entities"),
        (b"<svg/>", "not InkML"),
        (b"<ink><trace>1 x</trace></ink>", "numbers"),
        (b"[[[1, NaN]]]", "finite"),
        (b"[[1, 2]]", r"\[x, y\]"),
        (b"[" * 100_000, "stroke JSON"),
        (b"%PDF-1.4 and no more", "damaged"),
    ],
)
def test_bad_files_name_their_fault(recognizer, content, reason):
    with pytest.raises(InputError, match=reason):
        recognizer.read(content)


@settings(max_examples=200)
@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PDF", "InkML", "JSON", "none"]),
    st.floats(0, 1),
    st.binary(max_size=12),
    st.booleans(),
)
def test_damage_gives_an_answer_or_our_error(recognizer, picture, examples, kind, place, junk, cut):
    files = {"InkML": examples / "system.inkml", "JSON": examples / "integral.json"}
    data = (
        b""
        if kind == "none"
        else files[kind].read_bytes()
        if kind in files
        else saved(picture("x+2"), kind)
    )
    at = int(place**3 * len(data))
    try:
        result = recognizer.read(data[:at] + junk + (b"" if cut else data[at + len(junk) :]))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert result.latex
