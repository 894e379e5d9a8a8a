"""Draws a scene with Mesa's software OpenGL, llvmpipe, in its fastest way: lights as points, the rest as triangles."""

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
POINT_VERTEX = """#version 330
in vec4 place; in vec4 color; flat out vec4 shade; uniform vec2 size;
void main() { gl_Position = vec4(place.xy / size * 2.0 - 1.0, 0.0, 1.0); gl_PointSize = place.z; shade = color; }"""
POINT_FRAGMENT = """#version 330
flat in vec4 shade; out vec4 pixel;
void main() { vec2 way = gl_PointCoord * 2.0 - 1.0; float fall = max(1.0 - dot(way, way), 0.0); pixel = shade * fall * fall; }"""


class Painter:
    def __init__(self, scene: Scene) -> None:
        os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
        settings: dict[str, str] = {"backend": "egl"}
        context = moderngl.create_standalone_context(**settings)  # type: ignore[arg-type]
        if "llvmpipe" not in context.info["GL_RENDERER"]:
            raise SystemExit(f"expected llvmpipe, not {context.info['GL_RENDERER']}")
        self.target = context.simple_framebuffer(scene.size)
        self.target.use()
        context.enable(moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)
        context.blend_func = (context.ONE, context.ONE if scene.additive else context.ONE_MINUS_SRC_ALPHA)
        texture = context.texture(
            (scene.texture.shape[1], scene.texture.shape[0]), 4, (scene.texture * 255).round().astype("u1").tobytes()
        )
        texture.repeat_x = texture.repeat_y = False
        texture.use()

        if scene.additive:
            program = context.program(vertex_shader=POINT_VERTEX, fragment_shader=POINT_FRAGMENT)
            # A sprite's mean vertex is its centre, and its width takes the place of u.
            vertices, indices, self.mode = scene.strips.mean(axis=(1, 2)), None, context.POINTS
            vertices[:, 2] = scene.strips[:, 1, 0, 0] - scene.strips[:, 0, 0, 0]
        else:
            program = context.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
            count, ribs = scene.strips.shape[:2]
            corners = np.arange(count * ribs * 2).reshape(count, ribs, 2)[:, :-1, :1] + np.array([0, 1, 2, 2, 1, 3])
            vertices, indices, self.mode = scene.strips, context.buffer(corners.astype("u4").tobytes()), context.TRIANGLES
        program["size"] = scene.size
        buffer = context.buffer(vertices.astype("f4").tobytes())
        self.batch = context.vertex_array(program, [(buffer, "4f 4f", "place", "color")], indices)
        self.pixels = np.empty((scene.size[0] * scene.size[1], 4), np.uint8)

    def paint(self, repeats: int) -> NDArray[np.uint8]:
        """Clears, draws and reads back that many times, and returns the red, green and blue of the last."""
        for _ in range(repeats):
            self.target.clear()
            self.batch.render(self.mode)
            self.target.read_into(self.pixels, components=4)
        return self.pixels[:, :3]
