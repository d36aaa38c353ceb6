"""Load tests with real clients. Nothing here depends on the machine's speed."""

import subprocess

import pytest

SMALL = ("--size", "64x64", "--fps", 20)


def test_sixteen_clients_get_sixteen_different_moving_streams(frusta, tmp_path):
    options = ("--ranks", "content=2,gateway=2,load=2", "--clients", 16, "--seconds", 3, "--save-streams")
    (step,) = frusta.json("loadtest", frusta.scenes / "clients16.toml", "-o", tmp_path, *SMALL, *options)["steps"]
    assert (step["clients"], step["decode_errors"]) == (16, 0)
    assert 0 < step["content_bytes"] < step["rectangle_bytes"]

    first_frames = set()
    for client in range(16):
        decode = [
            "ffmpeg",
            "-xerror",
            "-v",
            "error",
            "-i",
            tmp_path / f"clients_16/client_{client}.h264",
            "-f",
            "framemd5",
            "-",
        ]
        sums = [line.split()[-1] for line in subprocess.check_output(decode, text=True).splitlines() if line[0] != "#"]
        assert len(set(sums)) > 1
        first_frames.add(sums[0])
    assert len(first_frames) == 16


@pytest.mark.parametrize(
    ("stage", "option", "rank"),
    [
        ("draw", ("--delay", "draw=400"), (1, 2)),
        ("merge", ("--delay", "merge=400"), (3,)),
        ("encode", ("--delay", "encode=400"), (0,)),
        ("link", ("--network", "600,100"), (None,)),
    ],
)
def test_the_stage_with_a_delay_is_the_bottleneck(frusta, tmp_path, stage, option, rank):
    options = ("-n", 4, "--clients", 1, "--seconds", 1.5, *option)
    test = frusta.json("loadtest", frusta.scenes / "plates.toml", "-o", tmp_path, *SMALL, *options)
    assert (test["capacity"], test["bottleneck"]) == (0, stage)
    assert test["bottleneck_rank"] in rank
    assert test["steps"][0]["latency_ms_p50"] >= 400


def test_uploaded_avatars_walk_about(frusta, data, tmp_path):
    options = (
        "--clients",
        2,
        "--seconds",
        0.5,
        "--motion",
        "walk",
        "--avatars",
        data / "gltf/CesiumMan/glTF-Binary/*.glb",
    )
    (step,) = frusta.json("loadtest", frusta.scenes / "plates.toml", "-o", tmp_path, "-n", 2, *SMALL, *options)["steps"]
    assert step["decode_errors"] == 0


def test_saved_streams_count_as_results(frusta, tmp_path):
    command = ("loadtest", frusta.scenes / "plates.toml", "-o", tmp_path, *SMALL, "--seconds", 0.2, "--force")
    frusta.json(*command, "--clients", 2, "--save-streams")
    frusta.json(*command, "--clients", 1, "--save-streams")
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.h264")] == ["clients_1/client_0.h264"]
