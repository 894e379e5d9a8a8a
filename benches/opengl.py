"""Draws a scene's triangles with Mesa's software OpenGL, llvmpipe."""

import os

import moderngl
import numpy as np
from numpy.typing import NDArray
from scenes import Scene

VERTEX = """#version 330
in vec4 place; in vec4 color; out vec2 uv; out vec4 shade; uniform vec2 size;
void main() { gl_Position = vec4(place.xy / size * 2.0 - 1.0, 0.0, 1.0); uv = place.zw; shade = color; }"""
FRAGMENT = """#version 330
in vec2 uv; in vec4 shade; out vec4 pixel; uniform sampler2D image;
void main() { pixel = texture(image, uv) * shade; }"""


class Painter:
    def __init__(self, scene: Scene) -> None:
        os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
        settings: dict[str, str] = {"backend": "egl"}
        context = moderngl.create_standalone_context(**settings)  # type: ignore[arg-type]
        if "llvmpipe" not in context.info["GL_RENDERER"]:
            raise SystemExit(f"expected llvmpipe, not {context.info['GL_RENDERER']}")
        self.target = context.simple_framebuffer(scene.size)
        self.target.use()
        context.enable(moderngl.BLEND)
        context.blend_func = (context.ONE, context.ONE if scene.additive else context.ONE_MINUS_SRC_ALPHA)
        texture = context.texture(
            (scene.texture.shape[1], scene.texture.shape[0]), 4, (scene.texture * 255).round().astype("u1").tobytes()
        )
        texture.repeat_x = texture.repeat_y = False
        texture.use()

        program = context.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
        program["size"] = scene.size
        count, ribs = scene.strips.shape[:2]
        corners = np.arange(count * ribs * 2).reshape(count, ribs, 2)[:, :-1, :1] + np.array([0, 1, 2, 2, 1, 3])
        vertices = context.buffer(scene.strips.astype("f4").tobytes())
        self.triangles = context.vertex_array(
            program, [(vertices, "4f 4f", "place", "color")], context.buffer(corners.astype("u4").tobytes())
        )

    def paint(self, repeats: int) -> NDArray[np.uint8]:
        """Clears, draws and reads back that many times, and returns the red, green and blue of the last."""
        for _ in range(repeats):
            self.target.clear()
            self.triangles.render()
            pixels = self.target.read(components=4)
        return np.frombuffer(pixels, np.uint8).reshape(-1, 4)[:, :3]
