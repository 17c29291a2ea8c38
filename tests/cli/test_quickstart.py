import os
import re
import subprocess
from pathlib import Path

QUICKSTART = Path(__file__).resolve().parents[2] / "examples/quickstart"


def test_quickstart_gives_every_rank_a_core_of_its_own(topomgr, tmp_path):
    env = {"TOPOMGR": topomgr.program, "RANKFILE": "rankfile", "TOPOMGR_MAPPING": "of-another-job"}
    done = subprocess.run(
        [QUICKSTART], cwd=tmp_path, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "hop-bytes" in done.stdout and "nic_hops" in done.stdout
    rows = re.findall(r"rank (\d+)=(\S+) slot=(\d+)\n", (tmp_path / "rankfile").read_text())
    assert [int(rank) for rank, _, _ in rows] == list(range(1024))
    assert len({(host, core) for _, host, core in rows}) == 1024
