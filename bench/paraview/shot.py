"""The picture, camera and surface that both programs are given."""

import math

SIDE_PIXELS = 1024
FPS = 30

POSITION = (0.0, 4.2, 4.5)
TARGET = (0.0, 0.6, 0.0)
FOV_Y_DEGREES = 42
NEAR_M = 0.1
FAR_M = 100

BACKGROUND = (0.2, 0.2, 0.4)
COLOR = (0.9, 0.6, 0.3)
ROUGHNESS = 0.5


def camera_position(frame: int, frames: int) -> tuple[float, float, float]:
    """One turn about the Y axis over all the frames, as a scene's `orbit` makes it."""
    angle = 2 * math.pi * frame / frames
    x, y, z = POSITION
    return x * math.cos(angle) + z * math.sin(angle), y, z * math.cos(angle) - x * math.sin(angle)
