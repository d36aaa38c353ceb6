"""Frusta's frame rate against ParaView's, on the same meshes, camera and picture size.

Both draw 16 untextured meshes of 4,672 triangles with physically based shading, back faces culled and no anti-aliasing,
on llvmpipe. Frusta lights them with its sky; ParaView has its default light kit and, in a further row, the cheapest
light that shades: one headlight. Start-up is left out of both. The programs take turns, and each figure is the median
of the repeats.
"""

import argparse
import os
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from meshes import Mesh, cesium_man, figure
from numpy.typing import NDArray
from PIL import Image
from programs import PARAVIEW_TUNINGS, Job, frusta_fps, paraview_fps
from shot import BACKGROUND
from workload import write_workload

# The least ratio that Frusta aims for, by the number of ranks.
TARGETS = {1: 2, 4: 2, 16: 3}
# Of the covered pixels. Two rasterizations of one outline differ by rounding alone.
MAX_MISMATCH = 0.002
TUNING_FRAMES = 16
TUNING_ROUNDS = 2
ROW = "{:<10} {:>5} {:>6} {:>4} {:>11} {:>13} {:>6} {:>10} {:>9} {:>8} {:>9}  {}"


def covered_pixels(path: Path) -> NDArray[np.bool_]:
    pixels = np.asarray(Image.open(path).convert("RGB"), dtype=int)
    covered: NDArray[np.bool_] = (np.abs(pixels - np.multiply(BACKGROUND, 255)) > 2).any(axis=2)
    if not covered.any() or np.ptp(pixels[covered], axis=0).max() < 32:
        sys.exit(f"{path.parent.name} drew no shaded surface in {path.name}")
    return covered


def check_pictures(job: Job) -> tuple[float, float]:
    """The part of the picture that is covered, and the part of that which only one program covers."""
    coverages, mismatches = [], []
    for frame in range(0, job.frames, max(1, job.frames // 5)):
        ours, theirs = (covered_pixels(job.folder / name / f"frame_{frame:05}.png") for name in ("frusta", "paraview"))
        coverages.append(float(theirs.mean()))
        mismatches.append(float((ours != theirs).sum() / theirs.sum()))
    if max(mismatches) > MAX_MISMATCH:
        sys.exit(f"at {job.ranks} ranks the programs drew different pictures: {max(mismatches):.2%} of pixels differ")
    return statistics.mean(coverages), max(mismatches)


def best_tuning(job: Job) -> str:
    trial = replace(job, frames=min(job.frames, TUNING_FRAMES))
    # Noise only ever slows a run, so the fastest of several names the best.
    return max(list(PARAVIEW_TUNINGS) * TUNING_ROUNDS, key=lambda tuning: paraview_fps(trial, tuning))


def measure(name: str, job: Job, tuning: str, repeats: int) -> None:
    pairs = [(frusta_fps(job), paraview_fps(job, tuning)) for _ in range(repeats)]
    ours, theirs = (statistics.median(column) for column in zip(*pairs, strict=True))
    ratio = ours / theirs
    ratios = [a / b for a, b in pairs]
    target = TARGETS[job.ranks]
    cells = [name, str(job.ranks), "kit" if job.light_kit else "one", "yes" if job.png else "no"]
    cells += [f"{ours:.1f}", f"{theirs:.1f}", f"{ratio:.2f}"]
    cells += [f"{min(ratios):.2f}-{max(ratios):.2f}", f"{target} {'met' if ratio >= target else 'MISSED'}"]
    cells += "{:.0%} {:.3%}".format(*check_pictures(job)).split() if job.png else ["", ""]
    print(ROW.format(*cells, tuning), flush=True)


def meshes_at_hand() -> dict[str, Mesh]:
    meshes = {"figure": figure()}
    if data := os.environ.get("FRUSTA_TEST_DATA"):
        meshes["CesiumMan"] = cesium_man(Path(data, "gltf/CesiumMan/glTF-Binary/CesiumMan.glb"))
    else:
        print("FRUSTA_TEST_DATA is unset: leaving out CesiumMan", file=sys.stderr)
    return meshes


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    meshes = meshes_at_hand()
    parser = argparse.ArgumentParser(prog="bench/run paraview", description=__doc__)
    parser.add_argument("--frames", type=positive, default=60, help="in each run (default: %(default)s)")
    parser.add_argument("--repeats", type=positive, default=3, help="runs of each program (default: %(default)s)")
    parser.add_argument("--ranks", type=int, nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--meshes", nargs="+", choices=meshes, default=list(meshes))
    args = parser.parse_args()

    heads = [
        "mesh",
        "ranks",
        "lights",
        "PNG",
        "Frusta fps",
        "ParaView fps",
        "ratio",
        "range",
        "target",
        "covered",
        "mismatch",
    ]
    print(ROW.format(*heads, "ParaView's tuning"), flush=True)
    for name in args.meshes:
        with tempfile.TemporaryDirectory(prefix="frusta-bench-") as folder:
            write_workload(meshes[name], args.frames, Path(folder))
            for ranks in args.ranks:
                job = Job(Path(folder), args.frames, ranks, png=False, light_kit=True)
                tuning = best_tuning(job)
                measure(name, job, tuning, args.repeats)
                measure(name, replace(job, png=True), tuning, args.repeats)
                measure(name, replace(job, light_kit=False), tuning, args.repeats)


if __name__ == "__main__":
    main()
