"""Runs each of the two programs on a workload, and returns its frames a second."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from program import FRUSTA
from shot import FPS, SIDE_PIXELS

HERE = Path(__file__).resolve().parent

SOFTWARE_GL = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json",
}
# Open MPI's settings for many ranks on one machine.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
LARGE_MESSAGES = {
    "OMPI_MCA_btl_vader_eager_limit": "524288",
    "OMPI_MCA_btl_vader_max_send_size": "524288",
    "OMPI_MCA_btl_vader_segment_size": "33554432",
}
NO_RASTER_THREADS = {"LP_NUM_THREADS": "0"}

# Which of these suits ParaView depends on the machine and the number of ranks, so each is tried.
PARAVIEW_TUNINGS: dict[str, dict[str, str]] = {
    "plain": {},
    "no raster threads": NO_RASTER_THREADS,
    "large messages": LARGE_MESSAGES,
    "no raster threads, large messages": NO_RASTER_THREADS | LARGE_MESSAGES,
}


@dataclass(frozen=True)
class Job:
    """One run on the workload in `folder`. Each program leaves its pictures in a folder of its name there."""

    folder: Path
    frames: int
    ranks: int
    png: bool
    light_kit: bool


def output_of(command: list[object], environment: dict[str, str]) -> str:
    words = list(map(str, command))
    run = subprocess.run(words, env=os.environ | environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if run.returncode != 0:
        sys.exit(f"{' '.join(words)}\nended with status {run.returncode}:\n{run.stdout}{run.stderr}")
    return run.stdout


def frusta_fps(job: Job) -> float:
    command: list[object] = [FRUSTA, "render", job.folder / "scene.toml", "-n", job.ranks, "--json"]
    command += ["-o", job.folder / "frusta", "--force", "--frames", job.frames, "--fps", FPS]
    command += ["--size", f"{SIDE_PIXELS}x{SIDE_PIXELS}", "--msaa", 1, "--lod", 0]
    command += [] if job.png else ["--no-frames"]
    result = json.loads(output_of(command, SOFTWARE_GL))
    if "llvmpipe" not in result["renderer"]:
        sys.exit(f"Frusta drew on {result['renderer']}, and ParaView under Xvfb has only llvmpipe")
    return float(result["fps"])


def paraview_fps(job: Job, tuning: str) -> float:
    results = job.folder / "paraview"
    results.mkdir(exist_ok=True)
    command: list[object] = ["xvfb-run", "-a", "-s", f"-noreset -screen 0 {SIDE_PIXELS}x{SIDE_PIXELS}x24"]
    command += ["mpirun", "-n", job.ranks, "--oversubscribe", "--bind-to", "none"]
    command += ["pvbatch", "--force-offscreen-rendering", HERE / "draw.py"]
    command += [job.folder / "scene.pvtp", results, job.frames, "png" if job.png else "none"]
    command += ["kit" if job.light_kit else "one"]
    output_of(command, SOFTWARE_GL | OPEN_MPI | PARAVIEW_TUNINGS[tuning])
    return float(json.loads((results / "result.json").read_text())["fps"])
