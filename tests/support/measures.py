"""What the benchmarks of the whole program share."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def run_measures(benchmark: str, description: str, measures: Sequence[Callable[[Path], None]]) -> None:
    """Runs those that the command line names, each in an empty folder."""
    by_name = {measure.__name__.removeprefix("measure_"): measure for measure in measures}
    parser = argparse.ArgumentParser(prog=f"bench/run {benchmark}", description=description)
    parser.add_argument("--only", nargs="+", choices=by_name, default=list(by_name))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory(prefix="frusta-bench-") as folder:
            by_name[name](Path(folder))
        sys.stdout.flush()
