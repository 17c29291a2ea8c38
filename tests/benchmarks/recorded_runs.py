"""Record, then run: the seconds that real programs save, as predicted and on the clock.

    python3 tests/benchmarks/recorded_runs.py build/test/bin/topomgr [RATE [PROGRAM...]]

Eight ranks start in a bad order on the shaped network, whose uplink has RATE (default: 100mbit).
For 20gbit, set BURST=4m.
It needs Debian's lammps, scalapack-mpi-test and gromacs, a quiet machine, and a quarter of an hour.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shaped_times import TESTBED, TOPOLOGY

BAD_ORDER = "n0,n4,n1,n5,n2,n6,n3,n7"
RUNS = 3
SLAB = (TESTBED / "slab.lmp").read_text().replace("run 100", "run 400")
CHARGES = "set type 1 charge 0.1\npair_style lj/cut/coul/long 2.5\nkspace_style pppm 1e-3\n"
# Four problems, since Debian's build has little memory for each, on a grid of 2 x 4.
LU = "|LU.out|6|4|1200 1200 1200 1200|1200 1200 1200 1200|1|32|1|1|1|1|1|2|4|1.0|F|"
WATER = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[system]
water
[molecules]
"""
INPUTS = {
    "topology.conf": TOPOLOGY,
    "slab.lmp": SLAB,
    "pppm.lmp": SLAB.replace("units lj", "units lj\natom_style charge")
    .replace("pair_style lj/cut 2.5\n", CHARGES)
    .replace("run 400", "run 100"),
    "LU.dat": "'LU'\n'MPI'" + LU.replace("|", "\n"),
    "topol.top": WATER,
    "grompp.mdp": "nsteps=400\ndt=0.002\ncoulombtype=reaction-field\nconstraints=h-bonds\n",
}
PROGRAMS = {
    "slab": "lmp -in slab.lmp -log none",
    "pppm": "lmp -in pppm.lmp -log none",
    "lu": str(next(Path("/usr/lib").glob("*/scalapack/openmpi-tests/xdlu"), "xdlu")),
    "water": "gmx_mpi -nobackup mdrun -ntomp 1 -dd 8 1 1 -dlb no -pin off -noconfout",
}


def run(*words: object) -> str:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def main(topomgr: Path, names: list[str]) -> None:
    def launch(*words: object) -> float:
        start = time.monotonic()
        launcher = ["--launcher", TESTBED / "shaped-network", "--hosts-only"]
        run(topomgr, "run", *launcher, "--hosts", BAD_ORDER, *words)
        return time.monotonic() - start

    for name, text in INPUTS.items():
        Path(name).write_text(text)
    if "water" in names:
        # Whole copies of the box of water, whose edges then match.
        run(
            *"gmx solvate -cs spc216 -box 14.89648 3.72412 3.72412 -o conf.gro -p topol.top".split()
        )
        run("gmx", "grompp", "-maxwarn", 1)
    launch("--", topomgr, "calibrate", "--machine", "topology.conf", "-o", "described.json")
    launch("--", topomgr, "calibrate", "-o", "measured.json")
    print("program network    before   after   saved  predicted  error  worthwhile")
    for name in names:
        program = ["--", *PROGRAMS[name].split()]
        launch("--record", name, *program)
        before = statistics.median(launch(*program) for _ in range(RUNS))
        for network in "described", "measured":
            job = ["--machine", f"{network}.json", "--graph", name]
            scores = run(topomgr, "map", *job, "--hosts", BAD_ORDER, "--json", "-o", "slots")
            verdict = json.loads(scores)["verdict"]
            after = statistics.median(launch(*job, *program) for _ in range(RUNS))
            saved, predicted = before - after, verdict["saved_seconds"]
            print(
                f"{name:8}{network:10}{before:7.2f}{after:8.2f}{saved:8.2f}{predicted:11.2f}"
                f"{predicted / saved - 1:+7.0%}  {verdict['worthwhile']}",
                flush=True,
            )


if __name__ == "__main__":
    command = Path(sys.argv[1]).resolve()
    os.environ["RATE"] = sys.argv[2] if len(sys.argv) > 2 else "100mbit"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(command, sys.argv[3:] or list(PROGRAMS))
