"""The same pictures, saved in each of the ways that people save them.

python benchmarks/forms.py DATASET [--split NAME] [--count 250]
"""

import argparse
import io
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import score_sample
from unscrawl.inputs.sources import only_page

pillow_heif.register_heif_opener()


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def zoomed(image, zoom):
    return image.resize([round(side * zoom) for side in image.size], Image.Resampling.BICUBIC)


def transparent(image, colour):
    layer = Image.new("RGBA", image.size, colour)
    layer.putalpha(ImageOps.invert(image))
    return saved(layer)


def turned(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=90)


def on_page(image, size):
    page = Image.new("L", np.maximum(size, image.size).tolist(), 255)
    page.paste(image, ((page.width - image.width) // 3, (page.height - image.height) // 4))
    return page


def ruled_in_shadow(image):
    page = np.asarray(ImageOps.expand(image, 60, 255)) / 255
    paper = np.full(page.shape, 235.0)
    paper[17::46] = paper[18::46] = 180
    across = np.linspace(-1, 1, page.shape[1]) + np.linspace(-0.2, 0.2, len(page))[:, None]
    lit = paper * (0.2 + 0.8 * page) * (0.74 + 0.24 * np.tanh(9 * across))
    noisy = lit + np.random.default_rng(0).normal(0, 2, page.shape)
    return saved(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), "JPEG", quality=85)


FORMS = {
    "plain PNG": saved,
    "JPEG": lambda image: saved(image, "JPEG"),
    "WebP": lambda image: saved(image, "WEBP"),
    "HEIC": lambda image: saved(
        image.convert("RGB"), "HEIF", quality=60, enc_params={"preset": "ultrafast"}
    ),
    "TIFF": lambda image: saved(image, "TIFF", compression="tiff_lzw"),
    "BMP": lambda image: saved(image, "BMP"),
    "GIF": lambda image: saved(image, "GIF"),
    "PDF": lambda image: saved(on_page(image, (1240, 1754)), "PDF", resolution=150, quality=90),
    "transparent, dark ink": lambda image: transparent(image, "black"),
    "transparent, light ink": lambda image: transparent(image, "white"),
    "palette": lambda image: saved(ImageOps.colorize(image, "navy", "ivory").quantize(16)),
    "16-bit": lambda image: saved(Image.fromarray(np.asarray(image) * np.uint16(257))),
    "CMYK": lambda image: saved(image.convert("CMYK"), "JPEG", quality=90),
    "rotated by EXIF": turned,
    "light on dark": lambda image: saved(ImageOps.colorize(image, "#e8e8e8", "#202124")),
    "coloured ink": lambda image: saved(ImageOps.colorize(image, "#e03020", "#fff8c0")),
    "faint pencil": lambda image: saved(ImageOps.colorize(image, "#c4c4c4", "#ebebeb")),
    "ruled paper in shadow": ruled_in_shadow,
    "small on a large page": lambda image: saved(on_page(image, (2480, 3508)), compress_level=1),
    "zoom 0.6": lambda image: saved(zoomed(image, 0.6)),
    "zoom 2": lambda image: saved(zoomed(image, 2)),
    "zoom 4": lambda image: saved(zoomed(image, 4), compress_level=1),
    "48 megapixels": lambda image: saved(on_page(zoomed(image, 4), (8000, 6000)), "JPEG"),
}
"""Each takes a grey picture, dark on white, and gives a file."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--split")
    parser.add_argument("--count", type=int, default=250)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    dataset = Dataset(arguments.dataset, arguments.split)
    samples = [dataset[n] for n in np.linspace(0, len(dataset) - 1, arguments.count, dtype=int)]
    greys = [only_page(sample.content).decode(1).grey for sample in samples]
    images = [Image.fromarray(grey if np.median(grey) > 127 else 255 - grey) for grey in greys]
    recognizer = unscrawl.Recognizer.load(arguments.model)
    print("| Form | ExpRate |\n|---|---|")
    for name, form in FORMS.items():
        results = recognizer.read_named(("", form(image)) for image in images)
        right = [
            score_sample(Outcome.of(*pair)).within(0) for pair in zip(samples, results, strict=True)
        ]
        print(f"| {name} | {100 * np.mean(right):.1f} |", flush=True)


if __name__ == "__main__":
    main()
