"""Measures how fizgig's time and memory grow, and prints a Markdown table. See docs/performance.md.

usage: scaling.py FIZGIG
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import race

RAW = "--format raw -o -"
FORMATS = {"raw": "-", "gif": "a.gif", "apng": "a.apng", "webp": "a.webp", "png": "frames/a.png", "sheet": "sheet.png"}
FIVE_STEPS = (
    "{type='displace',map={noise='clouds'}},{type='blur'},{type='threshold',level=0.3},"
    "{type='outline',width=3},{type='shadow',radius=3}"
)
TURNED = """
canvas = { size = [256, 256], duration = 1, fps = 24, bleed = true }
layer = [{ type = "effect", preset = "fireball", angle = "$turn", scale = 0.6 }]
"""


def field(size: list[int], frames: int, count: int, keys: str, seed: int = 0) -> str:
    return f"""
canvas = {{ size = {size}, frames = {frames}, seed = {seed} }}

[[layer]]
type = "particles"
rate = {count}
prewarm = 1
area = {{ rect = {[side * 0.6 for side in size]} }}
speed = [10, 40]
color = ["#ffcc80", "#b34d1a"]
opacity = {{ from = 0.6, to = 0.1 }}
blend = "add"
{keys}
"""


def run(fizgig: str, arguments: str) -> float:
    """Returns the most megabytes that it held."""
    process = subprocess.Popen([fizgig, "--quiet", *arguments.split()], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        sys.exit(f"failed: {arguments}")
    return usage.ru_maxrss / 1000


def compare(fizgig: str, name: str, first: str, second: str, rounds: int = 9) -> str:
    peaks = {first: 0.0, second: 0.0}

    def job(arguments: str) -> None:
        peaks[arguments] = max(peaks[arguments], run(fizgig, arguments))

    a, b = race([partial(job, first), partial(job, second)], rounds)
    return f"| {name} | {a:.2f}, {b:.2f} | {b / a:.3g}x | {peaks[first]:.0f}, {peaks[second]:.0f} |"


def effects(fizgig: str) -> Iterator[str]:
    Path("sparks.toml").write_text(field([1280, 720], 40, 100_000, "size = [2, 6]"))
    Path("large.toml").write_text(field([1920, 1080], 20, 100_000, "size = [2, 6]"))
    Path("puffs.toml").write_text(field([640, 360], 40, 2000, "size = [24, 80]\ntexture = 'smoke'"))
    sparks, large, puffs = (f"render {name}.toml {RAW}" for name in ("sparks", "large", "puffs"))
    heavy = "render large.toml -o large.gif --set layer.1.turbulence.strength=60 --set post=[{type='bloom'}]"
    stepped = f"{large} --set layer.1.post=[{FIVE_STEPS}]"
    yield compare(fizgig, "sparks: 2 cores, 1 core", f"{sparks} --frames 200 -j 2", f"{sparks} --frames 200 -j 1", 5)
    for kind, output in FORMATS.items():
        portal = f"render portal --format {kind} -o {output}"
        yield compare(fizgig, f"portal as {kind}: 2 cores, 1 core", f"{portal} -j 2", f"{portal} -j 1", 5)
    yield compare(fizgig, "100,000 sparks, a million", sparks, f"{sparks} --set layer.1.rate=1e6")
    yield compare(fizgig, "puffs: ten times the pixels", puffs, f"{puffs} --scale 3.1623")
    yield compare(fizgig, "100,000 sparks at 1080p: 20 frames, 200", large, f"{large} --frames 200")
    yield compare(fizgig, "the same with turbulence and bloom, as a GIF", heavy, f"{heavy} --frames 200", 1)
    yield compare(fizgig, "the same with five steps, as raw frames", stepped, f"{stepped} --frames 200", 1)


def packs(fizgig: str) -> Iterator[str]:
    for count in (8, 64):
        turns = [360 * nth // count for nth in range(count)]
        Path(f"turns{count}.toml").write_text(f"vars.turn = 0\nvariants.turn = {turns}\n{TURNED}")
    few, many = (f"render turns{count}.toml --format sheet --pack -o turns{count}.png --force" for count in (8, 64))
    yield compare(fizgig, "an atlas of 8 variants, of 64", few, many, 3)
    for kind in ("gif", "apng", "webp"):
        render = f"render portal -o a.{kind}"
        yield compare(fizgig, f"portal as {kind}: as it is, in 512 kB", render, f"{render} --max-size 512kB", 3)


def batches(fizgig: str) -> Iterator[str]:
    for folder, count in (("some", 200), ("many", 2000)):
        Path(folder).mkdir()
        for seed in range(count):
            Path(folder, f"{seed}.toml").write_text(field([256, 256], 50, 500, "size = [8, 32]", seed))
        run(fizgig, f"test {folder} --update")
    yield compare(
        fizgig, "10,000 raw frames, `test` of 200 presets", f"render some/0.toml --frames 10000 {RAW}", "test some"
    )
    yield compare(fizgig, "`test` of 200 presets, of 2000", "test some", "test many", 3)
    yield compare(fizgig, "200 presets as GIFs, 2000", "render some --force", "render many --force", 1)
    yield compare(fizgig, "200 presets as GIFs, the rerun", "render some --force", "render some", 1)


def gallery(fizgig: str) -> str:
    names = [preset["name"] for preset in json.loads(subprocess.check_output([fizgig, "list", "--json"]))]
    times = dict(zip(names, race([partial(run, fizgig, f"render {name} -o a.gif") for name in names]), strict=True))
    slowest = max(times, key=times.__getitem__)
    return f"The slowest built-in preset, {slowest}, becomes a GIF in {times[slowest]:.2f} s."


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fizgig = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Two runs | Seconds | Second over first | Peak MB |\n|---|--:|--:|--:|")
        for part in (effects, packs, batches):
            for row in part(fizgig):
                print(row, flush=True)
        print(f"\n{gallery(fizgig)}")


if __name__ == "__main__":
    main()
