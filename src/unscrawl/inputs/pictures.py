"""Image files, PIL images and arrays, as upright grey pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from unscrawl.errors import InputError, LimitError, UnscrawlError
from unscrawl.inputs.limits import MAX_PIXELS

# Listed, because Pillow hands some other formats, such as EPS, to outside programs.
_FORMATS = ["BMP", "PNG", "JPEG", "GIF", "PPM", "WEBP", "TIFF", "AVIF"]
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"


@contextmanager
def decoding() -> Iterator[None]:
    """Turn the many ways in which decoders fail on a damaged file into one."""
    try:
        yield
    except UnscrawlError:
        raise
    except Image.DecompressionBombError:
        raise LimitError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InputError("not a picture, PDF, InkML or stroke JSON, or cut short") from None
    except Exception as error:
        raise InputError(f"damaged or cut short ({' '.join(str(error).split())})") from None


def open_image(data: bytes) -> Image.Image:
    """The image, with only its header read."""
    formats = _FORMATS
    if data[4:8] == b"ftyp":
        import pillow_heif  # Slow to import, and seldom needed.

        pillow_heif.register_heif_opener()
        formats = [*formats, "HEIF"]
    with decoding():
        return Image.open(io.BytesIO(data), formats=formats)


def from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not (shaped and array.size and array.dtype.kind in "buif"):
        raise InputError("an array must be numbers, height by width by up to 4 channels")
    check_size(*array.shape[:2])
    return Image.fromarray(array if array.dtype == np.uint8 else _as_bytes(array))


def check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(_TOO_LARGE)
    if not width * height:
        raise InputError("a picture with no pixels")


def grey_pixels(image: Image.Image) -> np.ndarray:
    """Turned as its EXIF says, and with something behind whatever is transparent."""
    check_size(*image.size)
    with decoding():
        if image.getexif().get(0x0112, 1) != 1:
            image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):
            return _as_bytes(np.asarray(image))
        if not image.has_transparency_data:
            return np.asarray(image if image.mode == "L" else image.convert("L"))
        grey, alpha = map(np.asarray, image.convert("RGBA").convert("LA").split())
    return _flattened(grey, alpha)


def _as_bytes(array: np.ndarray) -> np.ndarray:
    values = np.nan_to_num(array.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= min(values.min(), 0)
    values *= 255 / max(values.max(), 1e-9)
    return values.round(out=values).astype(np.uint8)


def _flattened(grey: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    if alpha.min() == 255:
        return grey
    solid = cv2.compare(alpha, int(alpha.max()) // 2, cv2.CMP_GT)  # type: ignore[call-overload]
    mean = cv2.mean(grey, solid)[0]
    darkest, lightest, _, _ = cv2.minMaxLoc(grey, solid)
    _, _, width, height = cv2.boundingRect(solid)
    # Either the opaque part is a sheet with writing on it, or it is the writing itself.
    is_sheet = cv2.countNonZero(solid) > 0.5 * width * height and lightest - darkest > 30
    behind = mean if is_sheet else 255 * (mean < 128)
    front = cv2.multiply(grey, alpha, scale=1 / 255)
    return cv2.scaleAdd(255 - alpha, behind / 255, front)
