"""Four scenes, each as a preset for fizgig and as one frame's ready-made triangles for OpenGL."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]
YOUNG, OLD = np.array([1.0, 0.8, 0.5]), np.array([0.7, 0.3, 0.1])
COLOR = f"color = [{YOUNG.tolist()}, {OLD.tolist()}]"
GRID = np.linspace(-1, 1, 129)[1::2]
GLOW = np.clip(1 - GRID**2 - GRID[:, None] ** 2, 0, 1) ** 2
random = np.random.default_rng(1)


@dataclass
class Scene:
    name: str
    preset: Path
    size: tuple[int, int]
    frames: int
    additive: bool
    # Premultiplied, in 0..1.
    texture: Floats
    # By strip, rib and side: x, y, u, v and a premultiplied colour. A sprite is a strip of two ribs.
    strips: Floats


def shade(life: Floats, opacity: tuple[float, float]) -> Floats:
    alpha = np.interp(life, [0, 1], opacity)[..., None]
    return np.concatenate([(YOUNG + (OLD - YOUNG) * life[..., None]) * alpha, alpha], axis=-1)


def strips(centres: Floats, halves: Floats, colors: Floats) -> Floats:
    along = np.broadcast_to(np.linspace(0, 1, centres.shape[1])[:, None], (*centres.shape[:2], 1))
    sides = [[centres + halves * (2 * v - 1), along, np.full_like(along, v), colors] for v in (0, 1)]
    return np.stack([np.concatenate(side, axis=-1) for side in sides], axis=2)


def particles(
    folder: Path,
    name: str,
    size: tuple[int, int],
    frames: int,
    count: int,
    sides: tuple[int, int],
    opacity: tuple[float, float],
) -> Scene:
    is_smoke, area = name == "smoke", np.array(size) - 2 * sides[1] - 40
    texture = np.repeat(GLOW[..., None], 4, axis=2)
    look = 'blend = "add"'
    if is_smoke:
        straight = np.dstack([random.uniform(0.7, 1, (64, 64, 3)), np.sqrt(GLOW) * random.uniform(0.7, 1, (64, 64))])
        Image.fromarray((straight * 255).round().astype(np.uint8)).save(folder / "puff.png")
        texture = np.dstack([straight[..., :3] * straight[..., 3:], straight[..., 3]])
        look = 'texture = "puff.png"\nrotation = [0, 360]'
    preset = folder / f"{name}.toml"
    preset.write_text(
        f"canvas = {{ size = {list(size)}, frames = {frames} }}\n[[layer]]\ntype = 'particles'\nrate = {count}\nprewarm = 1\n"
        f"area = {{ rect = {area.tolist()} }}\nspeed = [5, 20]\nsize = {list(sides)}\n{COLOR}\n"
        f"opacity = {{ from = {opacity[0]}, to = {opacity[1]} }}\n{look}"
    )
    centres = (np.array(size) / 2 + random.uniform(-0.5, 0.5, (count, 2)) * area)[:, None]
    angles = random.uniform(0, 2 * np.pi, count) * is_smoke
    axes = (np.stack([np.cos(angles), np.sin(angles)], axis=-1) * random.uniform(*sides, (count, 1)) / 2)[:, None]
    colors = shade(np.repeat(np.linspace(1, 0, count)[:, None], 2, axis=1), opacity)
    return Scene(
        name,
        preset,
        size,
        frames,
        not is_smoke,
        texture,
        strips(centres + axes * [[-1], [1]], axes[..., ::-1] * [-1, 1], colors),
    )


def trails(folder: Path) -> Scene:
    count, life, opacity = 200, np.linspace(0, 1, 65), (1.0, 0.1)
    hubs, radii, phases = (
        random.uniform((170, 170), (1110, 550), (count, 2)),
        random.uniform(80, 160, count),
        random.uniform(0, 360, count),
    )
    layers = [
        f"[[layer]]\ntype = 'trail'\nposition = {{ orbit = {hub.tolist()}, radius = {radius}, period = {radius / 60}, phase = {phase} }}\n"
        f"prewarm = 1\nlifetime = 1\nsegments = 64\nwidth = {{ from = 12, to = 2 }}\ntexture = 'fade-edges'\n{COLOR}\n"
        f"opacity = {{ from = {opacity[0]}, to = {opacity[1]} }}\n"
        for hub, radius, phase in zip(hubs, radii, phases, strict=True)
    ]
    preset = folder / "trails.toml"
    preset.write_text("canvas = { size = [1280, 720], frames = 200 }\n" + "".join(layers))
    angles = np.radians(phases)[:, None] - 2 * np.pi * life * 60 / radii[:, None]
    outward = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    ribs = strips(
        hubs[:, None] + outward * radii[:, None, None],
        outward * (6 - 5 * life)[:, None],
        shade(np.tile(life, (count, 1)), opacity),
    )
    return Scene("trails", preset, (1280, 720), 200, False, np.tile((1 - GRID**2)[:, None, None], (1, 4, 4)), ribs)


def build(folder: Path) -> list[Scene]:
    return [
        particles(folder, "sparks", (1280, 720), 200, 100_000, (2, 6), (1, 0.2)),
        particles(folder, "smoke", (1280, 720), 60, 2000, (48, 160), (0.35, 0.05)),
        trails(folder),
        particles(folder, "small", (256, 256), 2000, 500, (8, 32), (0.6, 0.1)),
    ]
