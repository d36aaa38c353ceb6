"""The meshes that both programs draw."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]

HEIGHT_M = 1.7
SEGMENTS = 16


@dataclass(frozen=True)
class Mesh:
    """Positions and unit normals, a row for each vertex, and counter-clockwise triangles."""

    positions: Floats
    normals: Floats
    triangles: NDArray[np.int64]

    def moved(self, offset: Point) -> "Mesh":
        return Mesh(self.positions + offset, self.normals, self.triangles)


def joined(parts: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
    )


def ellipsoid(start: Point, end: Point, radius: float, rings: int) -> Mesh:
    """One with its poles at two points, of 2 * SEGMENTS * rings triangles."""
    polar = np.repeat(np.linspace(0, np.pi, rings + 2)[1:-1], SEGMENTS)
    around = np.tile(np.linspace(0, 2 * np.pi, SEGMENTS, endpoint=False), rings)
    between = np.column_stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)])
    sphere = np.vstack([between, [0, 0, 1], [0, 0, -1]])

    top, bottom = len(between), len(between) + 1
    rows = np.vstack([np.full(SEGMENTS, top), np.arange(top).reshape(rings, SEGMENTS), np.full(SEGMENTS, bottom)])
    beside = np.roll(rows, -1, axis=1)
    pointing_up = np.stack([rows[:-2], rows[1:-1], beside[1:-1]], axis=-1)
    pointing_down = np.stack([rows[1:-1], beside[2:], beside[1:-1]], axis=-1)
    triangles = np.stack([pointing_up, pointing_down], axis=2).reshape(-1, 3)

    half = np.subtract(end, start) / 2
    side = np.cross(half, [0, 0, 1])
    across = np.cross(half, side)
    axes = np.array([radius * side / np.linalg.norm(side), radius * across / np.linalg.norm(across), half])
    normals = sphere @ np.linalg.inv(axes).T
    return Mesh(sphere @ axes + start + half, normals / np.linalg.norm(normals, axis=1, keepdims=True), triangles)


def figure() -> Mesh:
    """A standing figure of 4,672 triangles."""
    parts = [ellipsoid((0, 1.4, 0), (0, HEIGHT_M, 0), 0.12, 14), ellipsoid((0, 0.72, 0), (0, 1.47, 0), 0.2, 20)]
    for x in (-1, 1):
        parts += [
            ellipsoid((0.1 * x, 1.4, 0), (0.35 * x, 1.03, 0), 0.065, 13),
            ellipsoid((0.3 * x, 1.13, -0.02), (0.4 * x, 0.76, 0.12), 0.05, 13),
            ellipsoid((0.08 * x, 0.98, 0), (0.14 * x, 0.4, 0.06 * x), 0.095, 15),
            ellipsoid((0.13 * x, 0.54, 0.06 * x), (0.16 * x, 0, 0.04 * x), 0.07, 15),
        ]
    return joined(parts)


def cesium_man(path: Path) -> Mesh:
    """The mesh of CesiumMan.glb as it is bound to its skeleton: also 4,672 triangles."""
    data = path.read_bytes()
    (text_size,) = struct.unpack_from("<I", data, 12)
    gltf = json.loads(data[20 : 20 + text_size])

    def triples(index: int, dtype: str) -> NDArray[Any]:
        accessor = gltf["accessors"][index]
        start = 28 + text_size + gltf["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor["byteOffset"]
        count = accessor["count"] * (3 if accessor["type"] == "VEC3" else 1)
        return np.frombuffer(data, dtype, count, start).reshape(-1, 3)

    primitive = gltf["meshes"][0]["primitives"][0]
    y_up = [1, 2, 0]
    positions = triples(primitive["attributes"]["POSITION"], "<f4")[:, y_up].astype(float)
    normals = triples(primitive["attributes"]["NORMAL"], "<f4")[:, y_up].astype(float)
    return Mesh(positions * HEIGHT_M / positions[:, 1].max(), normals, triples(primitive["indices"], "<u2").astype(int))
