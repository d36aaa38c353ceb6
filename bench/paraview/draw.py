"""ParaView's side: pvbatch runs this. Writes the frame rate, without start-up, as JSON."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import shot
from paraview import simple
from vtkmodules.vtkIOImage import vtkPNGWriter
from vtkmodules.vtkRenderingCore import vtkWindowToImageFilter

WARM_UP_FRAMES = 2


def make_view(pvtp: Path, light_kit: bool) -> Any:
    view = simple.CreateRenderView(
        ViewSize=[shot.SIDE_PIXELS, shot.SIDE_PIXELS],
        UseFXAA=0,
        OrientationAxesVisibility=0,
        UseColorPaletteForBackground=0,
        Background=shot.BACKGROUND,
        UseLight=light_kit,
    )
    if not light_kit:
        simple.AddLight(view).Coords = "Camera"
    surface = simple.Show(simple.XMLPartitionedPolydataReader(FileName=[str(pvtp)]), view)
    surface.Interpolation = "PBR"
    surface.DiffuseColor = shot.COLOR
    surface.Metallic = 0
    surface.Roughness = shot.ROUGHNESS
    surface.BackfaceRepresentation = "Cull Backface"
    view.CameraFocalPoint = shot.TARGET
    view.CameraViewUp = (0, 1, 0)
    view.CameraViewAngle = shot.FOV_Y_DEGREES
    return view


def save_png(window: Any, path: Path) -> None:
    """Saves what is already drawn, with the fastest compression."""
    grab = vtkWindowToImageFilter()
    grab.SetInput(window)
    grab.ShouldRerenderOff()
    grab.ReadFrontBufferOff()
    writer = vtkPNGWriter()
    writer.SetInputConnection(grab.GetOutputPort())
    writer.SetCompressionLevel(1)
    writer.SetFileName(str(path))
    writer.Write()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pvtp", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("frames", type=int)
    parser.add_argument("saving", choices=["png", "none"])
    parser.add_argument("lights", choices=["kit", "one"])
    args = parser.parse_args()

    view = make_view(args.pvtp, args.lights == "kit")
    window = view.GetRenderWindow()

    def draw(frame: int) -> None:
        view.CameraPosition = shot.camera_position(frame, args.frames)
        view.StillRender()
        window.WaitForCompletion()
        if args.saving == "png":
            save_png(window, args.folder / f"frame_{frame:05}.png")

    for _ in range(WARM_UP_FRAMES):
        draw(args.frames - 1)
    start = time.perf_counter()
    for frame in range(args.frames):
        draw(frame)
    (args.folder / "result.json").write_text(json.dumps({"fps": args.frames / (time.perf_counter() - start)}))


if __name__ == "__main__":
    main()
