"""Latency, isolation, scale and memory of live serving, against their targets."""

import math
import statistics
import threading
import time
from pathlib import Path
from typing import Any

from measures import run_measures, verdict
from program import SCENES, cpu_s, memory_mb, result_of, serving
from slow_link import SlowLink

from client import Client

PLATES = SCENES / "plates.toml"
CLIENTS16 = SCENES / "clients16.toml"


def loadtest(target: Path, folder: Path, *arguments: object) -> Any:
    return result_of("loadtest", target, "-o", folder / "out", "--force", *arguments)


def growth(memory: list[float]) -> str:
    return f"from {memory[0]:.1f} to {memory[-1]:.1f} MB; within 1% {verdict(memory[-1] < 1.01 * memory[0])}"


def measure_latency(folder: Path) -> None:
    for ranks in (1, 4):
        (step,) = loadtest(PLATES, folder, "-n", ranks, "--clients", 1, "--size", "800x600")["steps"]
        p50, p99 = step["latency_ms_p50"], step["latency_ms_p99"]
        print(f"plates, -n {ranks}: {step['fps_min']:.1f} fps; latency {p50:.1f} ms, p99 {p99:.1f} ms; ", end="")
        print(f"two frame times {verdict(p50 < 2000 / 60)}")


def measure_idle(folder: Path) -> None:
    with serving(CLIENTS16, folder, "-n", 22) as server:
        time.sleep(1)
        before = cpu_s(server.process.pid)
        time.sleep(10)
        cores = (cpu_s(server.process.pid) - before) / 10
    print(f"idle, -n 22: {cores:.3f} cores; 0.2 {verdict(cores < 0.2)}")


def measure_capacity(folder: Path) -> None:
    for size, fps in [("1024x1024", 60), ("256x256", 30)]:
        test = loadtest(
            CLIENTS16, folder, "-n", 22, "--clients", "1,2,4,8,16", "--size", size, "--fps", fps, "--seconds", 3
        )
        rates = ", ".join(f"{step['clients']}: {step['fps_min']:.1f}" for step in test["steps"])
        print(f"clients16, {size}, {fps} fps: capacity {test['capacity']}, then {test['bottleneck']}; fps {rates}")


def measure_stall(folder: Path) -> None:
    """The others ask for more than the server gives, so that any work for the stalled client shows."""
    with serving(CLIENTS16, folder, "-n", 2) as server:

        def fps(stalled: int) -> float:
            options = ("--clients", 4, "--size", "384x384", "--seconds", 4, "--stalled", stalled)
            return float(loadtest(server.connect_file, folder, *options)["steps"][0]["fps_mean"])

        pairs = [(fps(0), fps(1)) for _ in range(3)]
        free, held = (statistics.median(pair[i] for pair in pairs) for i in (0, 1))
        with Client(server.address["websocket_url"], 1024, "h264") as stalled:
            memory = []
            for pose in range(1000):
                stalled.look([0, 1.6, 5], pose / 100)
                time.sleep(0.01)
                memory += [memory_mb(server.process.pid)] if pose in (200, 999) else []
    print(f"4 clients: {free:.1f} fps, and {held:.1f} beside a stalled one; 10% {verdict(held > 0.9 * free)}")
    print(f"8 s with a stalled client: {growth(memory)}")


def frame_ages(client: Client, link: SlowLink, fall_s: float, end_s: float) -> list[tuple[float, float]]:
    """For each frame, when it came after the link's fall, and how old its pose was then."""
    start, sent = time.monotonic(), {0: 0.0}

    def turn() -> None:
        while (now := time.monotonic() - start) < end_s + 1:
            sent[client.poses + 1] = now
            client.look([0, 1.6, 3.5], 25 * math.sin(4 * now))
            time.sleep(1 / 60)

    turning = threading.Thread(target=turn)
    turning.start()
    ages: list[tuple[float, float]] = []
    fall = threading.Timer(fall_s, lambda: setattr(link, "mbit_per_s", link.mbit_per_s / 10))
    fall.start()
    while not ages or ages[-1][0] < end_s - fall_s:
        pose = client.frame().pose
        now = time.monotonic() - start
        ages.append((now - fall_s, now - sent[pose]))
    turning.join()
    return ages


def measure_slowdown(folder: Path) -> None:
    with serving(CLIENTS16, folder, "--msaa", 1) as server:
        for codec, mbit_per_s in [("h264", 10), ("h264", 3), ("jpeg", 10)]:
            link = SlowLink(server.address["port"], mbit_per_s)
            with Client(server.address["websocket_url"], 768, codec, socket=link.client_end) as client:
                ages = [(at, age) for at, age in frame_ages(client, link, 4, 11) if at >= 0]
            recovery_s = max((at for at, age in ages if age >= 0.2), default=0)
            worst, settled = max(age for _, age in ages), statistics.median(age for at, age in ages if at > 3)
            print(f"{codec}, {mbit_per_s} Mbit/s falls to a tenth: frames up to {1000 * worst:.0f} ms old, ", end="")
            print(f"200 ms after {recovery_s:.1f} s, then {1000 * settled:.0f} ms; 3 s {verdict(recovery_s <= 3)}")


def measure_many(folder: Path) -> None:
    with serving(CLIENTS16, folder, "-n", 3) as server:
        (step,) = loadtest(server.connect_file, folder, "--clients", 256, "--size", "128x128", "--seconds", 20)["steps"]
    served = step["fps_min"] > 0 and step["decode_errors"] == 0
    print(f"256 clients, 128x128: {step['fps_min']:.2f} fps at least; all served {verdict(served)}")


def measure_churn(folder: Path) -> None:
    with serving(PLATES, folder, "-n", 3) as server:
        memory = []
        for _ in range(6):
            for _ in range(200):
                with Client(server.address["websocket_url"], 128, "h264") as client:
                    client.frame()
            time.sleep(0.5)
            memory.append(memory_mb(server.process.pid))
    print(f"1,000 joins and leaves: {growth(memory)}")


if __name__ == "__main__":
    measures = [
        measure_latency,
        measure_idle,
        measure_capacity,
        measure_stall,
        measure_slowdown,
        measure_many,
        measure_churn,
    ]
    run_measures("live", __doc__, measures)
