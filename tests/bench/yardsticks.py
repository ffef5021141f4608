"""What the executor's pictures and times are compared with."""

import ctypes
import io
import math
import time
from pathlib import Path

from PIL import Image, ImageChops, ImageStat

from programs import BenchError, output_of
from text_screen import Size, TextScreen

USUAL_SLEEP_SECONDS = 2


class PngImage(ctypes.Structure):
    """libpng's png_image."""

    _fields_ = (
        ("opaque", ctypes.c_void_p),
        ("version", ctypes.c_uint32),
        ("width", ctypes.c_uint32),
        ("height", ctypes.c_uint32),
        ("format", ctypes.c_uint32),
        ("flags", ctypes.c_uint32),
        ("colormap_entries", ctypes.c_uint32),
        ("warning_or_error", ctypes.c_uint32),
        ("message", ctypes.c_char * 64),
    )


def libpng_bytes(picture: Image.Image) -> int:
    """The size of the file that libpng makes of an RGB picture at its default settings."""
    format_rgb = 2
    image = PngImage(version=1, width=picture.width, height=picture.height, format=format_rgb)
    size = ctypes.c_size_t()
    write = ctypes.CDLL("libpng16.so.16").png_image_write_to_memory
    if not write(ctypes.byref(image), None, ctypes.byref(size), 0, picture.tobytes(), 0, None):
        raise BenchError(f"libpng failed: {image.message}")
    return size.value


def lanczos(picture: Image.Image, size: Size) -> Image.Image:
    return picture if picture.size == size else picture.resize(size, Image.Resampling.LANCZOS)


def baseline_milliseconds(screen: TextScreen, size: Size) -> float:
    """Times a screenshot by mss and Pillow, within this process."""
    start = time.perf_counter()
    lanczos(screen.grab(), size).save(io.BytesIO(), "PNG", compress_level=1)
    return (time.perf_counter() - start) * 1000


def fixed_sleep_milliseconds(screen: TextScreen, folder: Path, *xdotool: str) -> float:
    """Times one turn of the usual loop: input by xdotool, a sleep, and a screenshot by scrot."""
    file = folder / "scrot.png"
    start = time.perf_counter()
    output_of(["xdotool", *xdotool], DISPLAY=screen.display)
    time.sleep(USUAL_SLEEP_SECONDS)
    output_of(["scrot", "--overwrite", str(file)], DISPLAY=screen.display)
    file.read_bytes()
    return (time.perf_counter() - start) * 1000


def psnr(a: Image.Image, b: Image.Image) -> float:
    """In dB. Infinite for equal pictures."""
    squares = sum(ImageStat.Stat(ImageChops.difference(a, b)).sum2)
    return 10 * math.log10(255**2 * 3 * a.width * a.height / squares) if squares else math.inf
