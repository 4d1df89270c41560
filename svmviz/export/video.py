"""A film as a GIF or an MP4, painted by matplotlib."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from svmviz.plots.camera import Camera
from svmviz.scenes.film import Film
from svmviz.scenes.marks import Note, Scene

# The last picture stays this many seconds, so that the end can be told from the next start.
_HOLD = 2.0


def write_gif(path: Path, film: Film, steps: Iterable[int], remark: str, fps: float) -> None:
    """Write a GIF that loops."""
    # One palette for all: choosing one for each frame is slow, and makes flat colours flicker.
    samples = np.vstack(list(_frames(film, [0, len(film) // 10, len(film) - 1], remark)))
    palette = Image.fromarray(samples).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    pictures = [
        Image.fromarray(frame).convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in _frames(film, steps, remark)
    ]
    durations = [1000 / fps] * (len(pictures) - 1) + [1000 * max(_HOLD, 1 / fps)]
    pictures[0].save(
        path, save_all=True, append_images=pictures[1:], duration=durations, loop=0, optimize=True
    )


def write_mp4(path: Path, film: Film, steps: Iterable[int], remark: str, fps: float) -> None:
    """Write an H.264 video."""
    try:
        import imageio_ffmpeg
    except ImportError:
        raise ImportError(
            'MP4 needs the "mp4" extra: run pip install ".[mp4]" in the svmviz folder, or '
            "pip install imageio-ffmpeg. HTML and GIF work without it."
        ) from None
    frames = _frames(film, steps, remark)
    first = next(frames)
    writer = imageio_ffmpeg.write_frames(
        path, first.shape[1::-1], pix_fmt_in="rgba", fps=fps, quality=7, macro_block_size=2
    )
    writer.send(None)
    try:
        for frame in chain([first], frames):
            writer.send(frame)
    finally:
        writer.close()


def _frames(film: Film, steps: Iterable[int], remark: str) -> Iterator[np.ndarray]:
    last = len(film) - 1

    def captioned(step: int) -> Scene:
        scene = film.scene(step)
        notes = [*scene.notes, Note("Frames", remark)] if remark else scene.notes
        return replace(scene, title=f"Step {step:,} of {last:,}", notes=notes)

    camera = Camera(captioned(last))
    return (camera.shoot(captioned(step)) for step in steps)
