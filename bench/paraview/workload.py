"""Writes one scene twice: as GLB files and a scene file for Frusta, and as the pieces of a .pvtp for ParaView."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from meshes import Mesh
from shot import BACKGROUND, COLOR, FAR_M, FOV_Y_DEGREES, FPS, NEAR_M, POSITION, ROUGHNESS, TARGET

GRID_SIDE = 4
SPACING_M = 0.8


def write_glb(mesh: Mesh, path: Path) -> None:
    positions = mesh.positions.astype("<f4")
    blocks = [positions.tobytes(), mesh.normals.astype("<f4").tobytes(), mesh.triangles.astype("<u4").tobytes()]
    binary = b"".join(blocks)
    vectors: dict[str, Any] = {"componentType": 5126, "type": "VEC3", "count": len(positions)}
    gltf = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [
            {"bufferView": 0, **vectors, "min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()},
            {"bufferView": 1, **vectors},
            {"bufferView": 2, "componentType": 5125, "type": "SCALAR", "count": mesh.triangles.size},
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": sum(map(len, blocks[:i])), "byteLength": len(block)}
            for i, block in enumerate(blocks)
        ],
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_vtp(mesh: Mesh, path: Path) -> None:
    def array(name: str, kind: str, components: int, values: list[float]) -> str:
        attributes = f'Name="{name}" type="{kind}" NumberOfComponents="{components}" format="ascii"'
        return f"<DataArray {attributes}>{' '.join(map(repr, values))}</DataArray>"

    path.write_text(f"""<VTKFile type="PolyData" version="1.0"><PolyData>
<Piece NumberOfPoints="{len(mesh.positions)}" NumberOfPolys="{len(mesh.triangles)}">
<Points>{array("Points", "Float32", 3, mesh.positions.ravel().tolist())}</Points>
<PointData Normals="Normals">{array("Normals", "Float32", 3, mesh.normals.ravel().tolist())}</PointData>
<Polys>{array("connectivity", "Int32", 1, mesh.triangles.ravel().tolist())}
{array("offsets", "Int32", 1, np.arange(3, mesh.triangles.size + 1, 3).tolist())}</Polys>
</Piece></PolyData></VTKFile>
""")


def write_pvtp(pieces: list[str], path: Path) -> None:
    vectors = 'type="Float32" NumberOfComponents="3"'
    path.write_text(f"""<VTKFile type="PPolyData" version="1.0"><PPolyData GhostLevel="0">
<PPoints><PDataArray {vectors}/></PPoints>
<PPointData Normals="Normals"><PDataArray Name="Normals" {vectors}/></PPointData>
{"".join(f'<Piece Source="{piece}"/>' for piece in pieces)}
</PPolyData></VTKFile>
""")


def write_scene(frames: int, path: Path) -> None:
    path.write_text(f"""[camera]
position = {list(POSITION)}
target = {list(TARGET)}
fov_y = {FOV_Y_DEGREES}
near = {NEAR_M}
far = {FAR_M}
orbit = {frames / FPS}

[light]
background = {list(BACKGROUND)}

[[model]]
file = "*.glb"
color = {list(COLOR)}
metallic = 0
roughness = {ROUGHNESS}
""")


def write_workload(mesh: Mesh, frames: int, folder: Path) -> None:
    """Leaves scene.toml and scene.pvtp in the folder: copies of the mesh on a grid."""
    steps = (np.arange(GRID_SIDE) - (GRID_SIDE - 1) / 2) * SPACING_M
    pieces = {f"piece_{i:02}": mesh.moved((x, 0, z)) for i, (z, x) in enumerate((z, x) for z in steps for x in steps)}
    for name, piece in pieces.items():
        write_glb(piece, folder / f"{name}.glb")
        write_vtp(piece, folder / f"{name}.vtp")
    write_pvtp([f"{name}.vtp" for name in pieces], folder / "scene.pvtp")
    write_scene(frames, folder / "scene.toml")
