"""A calibrated model against the clock, with real Open MPI on the shaped network. Takes a minute.

    python3 tests/benchmarks/shaped_times.py build/test/bin/topomgr
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TESTBED = Path(__file__).resolve().parents[1] / "testbed"
TOPOLOGY = "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=top Switches=a,b\n"
ORDERS = {"good": range(8), "bad": [0, 4, 1, 5, 2, 6, 3, 7]}
PROGRAMS = {
    "halo:8,bytes=262144": ["./halo", "8", "1", "1", "262144", "12"],
    "alltoall:8,bytes=131072,library=mpi": ["./alltoall", "131072", "10"],
}
RUNS = 3


def main(topomgr: Path, folder: Path) -> None:
    def run(*words: object) -> str:
        done = subprocess.run(list(map(str, words)), cwd=folder, capture_output=True, check=True)
        return done.stdout.decode()

    def launch(order: str, *words: object) -> str:
        mpirun = [TESTBED / "shaped-network", "--hostfile", order, "--map-by", "seq", "-np", 8]
        return run(*mpirun, *words)

    (folder / "topology.conf").write_text(TOPOLOGY)
    for order, hosts in ORDERS.items():
        (folder / order).write_text("".join(f"n{host}\n" for host in hosts))
    run("mpicc", "-O2", TESTBED / "halo.c", "-o", "halo")
    run("mpicc", "-O2", TESTBED / "alltoall.c", "-o", "alltoall")
    launch("good", topomgr, "calibrate", "--machine", "topology.conf", "-o", "fitted.json")
    for pattern, program in PROGRAMS.items():
        for order in ORDERS:
            job = ["--machine", "fitted.json", "--allocation", order, "--pattern", pattern]
            predicted = 1e3 * json.loads(run(topomgr, "eval", *job, "--json"))["seconds"]
            timed = [float(launch(order, *program).split()[0]) for _ in range(RUNS)]
            error = predicted / statistics.median(timed) - 1
            print(f"{pattern:38}{order:6}{predicted:6.0f} ms against {timed}: {error:+.0%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
