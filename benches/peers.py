"""Times fizgig against llvmpipe, ffmpeg and gifski, and prints Markdown tables. See docs/performance.md.

usage: peers.py FIZGIG [draw] [gif] [lossless]
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import scenes
from opengl import Painter
from PIL import Image, ImageSequence
from timing import race

CLIPS = ["campfire", "smoke-plume", "portal"]


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)


def draw(fizgig: str, folder: Path) -> None:
    print("| Scene | fizgig, ms a frame | llvmpipe | Ratio | Light |\n|---|--:|--:|--:|--:|")
    for scene in scenes.build(folder):
        painter, repeats = Painter(scene), max(scene.frames // 10, 1)
        render = [fizgig, "render", scene.preset, "--quiet"]
        ours, theirs = race([partial(run, *render, "--format", "raw", "-o", "-"), partial(painter.paint, repeats)])
        ours, theirs = ours / scene.frames, theirs / repeats
        # Equal light shows that both drew as much.
        run(*render, "--frame", 9, "-o", folder / "frame.png")
        light = np.asarray(Image.open(folder / "frame.png").convert("RGB")).mean() / painter.paint(1).mean()
        print(f"| {scene.name} | {ours * 1e3:.2f} | {theirs * 1e3:.2f} | {theirs / ours:.1f}x | {light:.2f} |")


def prepare(fizgig: str, clip: str, folder: Path) -> tuple[list[object], list[object], list[Path]]:
    """Our command and ffmpeg's for a clip, each lacking only its output, and the clip's PNG frames."""
    render: list[object] = [fizgig, "render", clip, "--quiet", "--fps", 25, "-o"]
    run(*render, folder / f"{clip}.png")
    run(*render, folder / "clip.rgba")
    frames = sorted(folder.glob(f"{clip}_*.png"))
    size = "x".join(map(str, Image.open(frames[0]).size))
    return (
        render,
        [*f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb0 -r 25 -s {size} -i".split(), folder / "clip.rgba"],
        frames,
    )


def decibels(gif: Path, frames: list[Path]) -> float:
    shown = []
    for frame in ImageSequence.Iterator(Image.open(gif)):
        shown += [np.asarray(frame.convert("RGB"), np.float32)] * round(frame.info["duration"] / 40)
    errors = [
        np.mean((np.asarray(Image.open(file).convert("RGB")) - image) ** 2)
        for file, image in zip(frames, shown, strict=True)
    ]
    return float(10 * np.log10(255**2 / np.mean(errors)))


def gif(fizgig: str, folder: Path) -> None:
    print("| Clip | Tool | ms | kB | PSNR, dB |\n|---|---|--:|--:|--:|")
    for clip in CLIPS:
        render, ffmpeg, frames = prepare(fizgig, clip, folder)
        commands: dict[str, list[object]] = {
            "fizgig": render,
            "ffmpeg": [*ffmpeg, "-lavfi", "split[a][b];[a]palettegen[p];[b][p]paletteuse"],
            "gifski": ["gifski", "--quiet", "--fps", 25, "--width", Image.open(frames[0]).width, *frames, "-o"],
        }
        times = race([partial(run, *command, folder / f"{tool}.gif") for tool, command in commands.items()])
        for tool, seconds in zip(commands, times, strict=True):
            file = folder / f"{tool}.gif"
            print(
                f"| {clip} | {tool} | {seconds * 1e3:.0f} | {file.stat().st_size / 1e3:.0f} | {decibels(file, frames):.1f} |"
            )


def lossless(fizgig: str, folder: Path) -> None:
    print("| Clip | Format | fizgig, ms | ffmpeg | Ratio | Size against ffmpeg's |\n|---|---|--:|--:|--:|--:|")
    for clip in CLIPS:
        render, ffmpeg, _ = prepare(fizgig, clip, folder)
        for kind, options in {"apng": [], "webp": ["-c:v", "libwebp_anim", "-lossless", "1"]}.items():
            mine, other = folder / f"ours.{kind}", folder / f"theirs.{kind}"
            ours, theirs = race([partial(run, *render, mine), partial(run, *ffmpeg, *options, other)])
            share = mine.stat().st_size / other.stat().st_size
            print(f"| {clip} | {kind} | {ours * 1e3:.0f} | {theirs * 1e3:.0f} | {theirs / ours:.1f}x | {share:.2f} |")


def main() -> None:
    parts = {"draw": draw, "gif": gif, "lossless": lossless}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](sys.argv[1], Path(folder))
        print()


if __name__ == "__main__":
    main()
