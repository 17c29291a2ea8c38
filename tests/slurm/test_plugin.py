"""The plug-in of a moved install, in real Slurm on pretend hosts."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("sinfo") or len(os.sched_getaffinity(0)) < 2,
    reason="needs Slurm, root and two CPUs",
)

SHOW = """#!/bin/sh
echo $SLURM_PROCID $SLURM_NODEID $(grep Cpus_allowed_list /proc/self/status | cut -f2) \\
    $(env | grep -E '^(TOPOMGR_BOUND|G?OMP_|CUDA_|NCCL_|UCX_)' | sort)
"""
# A task on each socket, which has a GPU and an adapter.
DEVICES = "TOPOMGR_NODE_LAYOUT=node.xml TOPOMGR_GPUS_PER_RANK=1"
JOBS = {
    "plain": "srun -N2 -n4",
    "threads": "srun -N2 -n2 -c2",
    "unbound": "srun -N2 -n3 --cpu-bind=none",
    "reversed": "TOPOMGR_CPU_LIST=1,0 GOMP_CPU_AFFINITY=0-1 srun -N1 -n2 --cpu-bind=none",
    "devices": f"{DEVICES} srun -N2 -n4",
}
BROKEN = "TOPOMGR_MACHINE=broken.conf TOPOMGR_MAPPING=placement"


def node_xml():
    def sets(mask):
        return f'cpuset="{mask:#x}" complete_cpuset="{mask:#x}" nodeset="{mask:#x}"'

    def socket(n):
        return f"""<object type="Package" os_index="{n}" {sets(1 << n)}>
<object type="NUMANode" os_index="{n}" {sets(1 << n)}/>
<object type="Core" os_index="{n}" {sets(1 << n)}>
<object type="PU" os_index="{n}" {sets(1 << n)}/></object>
<object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[{n}1-{n}2]">
<object type="PCIDev" pci_busid="0000:{n}1:00.0" pci_type="0302 [10de:20b0] [10de:134f] a1"/>
<object type="PCIDev" pci_busid="0000:{n}2:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00">
<object type="OSDev" name="mlx5_{n}" osdev_type="3"/></object></object></object>"""

    machine = f'<object type="Machine" os_index="0" {sets(3)}>{socket(0)}{socket(1)}</object>'
    return f'<topology version="2.0">{machine}</topology>'


@pytest.fixture(scope="module")
def seen(prefix, tmp_path_factory):
    """One cluster runs every job; seen(name) gives its tasks' lines, and its standard error."""
    folder = tmp_path_factory.mktemp("jobs")
    moved = shutil.copytree(prefix, folder / "moved", symlinks=True)
    for name in ("show", "orted"):
        (folder / name).write_text(SHOW)
        (folder / name).chmod(0o755)
    (folder / "node.xml").write_text(node_xml())
    (folder / "broken.conf").write_text("SwitchName=a Switches=b\n")
    (folder / "placement").write_text("1\n0\n")
    plugin = f"echo optional {moved}/lib/topomgr/spank.so"
    planner = moved / "libexec/topomgr/topomgr-plan-task"
    steps = {"site": f"{plugin} >$(dirname $SLURM_CONF)/plugstack.conf"}
    for name, job in JOBS.items():
        steps[f"{name}.plugin"] = f"{job} --topomgr ./show"
        steps[f"{name}.bind"] = f"{job} {moved}/bin/topomgr bind -- ./show"
    steps |= {
        "slurms": "srun -N1 -n2 ./show",
        "broken": f"{BROKEN} srun -N1 -n2 --topomgr ./show",
        "misspelt": "! srun --topomgr=of true",
        "site.default": f"{plugin} default=on >$(dirname $SLURM_CONF)/plugstack.conf",
        "default": "srun -N2 -n4 ./show",
        "off": "srun -N1 -n2 --topomgr=off ./show",
        "daemon": "srun -N1 -n2 ./orted",
        "batch": "sbatch -n1 -o script ./show; until [ -s script ]; do sleep .2; done; cat script",
        "site.crash": f"printf '#!/bin/sh\\nkill -SEGV $$\\n' >{planner}",
        "crash": "srun -N1 -n2 ./show",
    }
    script = "unset TOPOMGR_NODE_LAYOUT\n"
    script += "".join(f"({step}) >{name}.out 2>{name}.err\n" for name, step in steps.items())
    (folder / "jobs").write_text(script)
    clean = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    # The daemons keep this, and no job has it.
    clean |= {"TOPOMGR_NODE_LAYOUT": "/the/daemons"}
    words = [Path(__file__).parents[1] / "testbed/slurm-cluster", "bash", "-e", "jobs"]
    done = subprocess.run(words, cwd=folder, env=clean, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr + "".join(map(Path.read_text, folder.glob("*.err")))
    return lambda name: (
        sorted((folder / f"{name}.out").read_text().splitlines()),
        (folder / f"{name}.err").read_text(),
    )


@pytest.mark.parametrize("name", JOBS)
def test_each_task_gets_what_bind_gives_it(seen, name):
    tasks, errors = seen(f"{name}.plugin")
    assert tasks == seen(f"{name}.bind")[0] and errors == ""
    assert tasks and all("TOPOMGR_BOUND_CPUS=" in task for task in tasks)


def test_cpus_move_and_variables_are_unset(seen):
    tasks = seen("reversed.plugin")[0]
    assert [task.split()[2] for task in tasks] == ["1", "0"]
    assert not any("GOMP_CPU_AFFINITY" in task for task in tasks)


def test_a_task_has_the_gpu_and_adapter_of_its_socket(seen):
    tasks = [task.split() for task in seen("devices.plugin")[0]]
    assert sorted(words[2] for words in tasks) == ["0", "0", "1", "1"]
    for _, _, cpu, *variables in tasks:
        assert f"TOPOMGR_BOUND_GPUS=0000:{cpu}1:00.0" in variables
        assert f"NCCL_IB_HCA==mlx5_{cpu}" in " ".join(variables)


@pytest.mark.parametrize("name, cause", [("broken", "broken.conf"), ("crash", "Segmentation")])
def test_a_failure_leaves_slurms_binding_and_one_line(seen, name, cause):
    tasks, errors = seen(name)
    assert tasks == seen("slurms")[0] and "TOPOMGR" not in "".join(tasks)
    (line,) = errors.splitlines()
    assert line.startswith("topomgr: keeping Slurm's binding on n0") and cause in line


def test_a_site_makes_it_the_default_for_tasks_only(seen):
    assert seen("default") == seen("plain.plugin")
    assert seen("off") == seen("daemon") == seen("slurms")
    assert "TOPOMGR" not in "".join(seen("batch")[0])
    assert "--topomgr takes on or off" in seen("misspelt")[1]
