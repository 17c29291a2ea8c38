import os
import subprocess

import pytest

VISIBILITY = ("CUDA_", "ROCR_", "HIP_", "GPU_DEVICE_", "ZE_", "OFFLOAD_")


@pytest.fixture(autouse=True)
def all_devices_visible(monkeypatch):
    for name in list(os.environ):
        if name.startswith(VISIBILITY):
            monkeypatch.delenv(name)


@pytest.fixture
def machine(data):
    """The corpus's one hwloc file whose name starts so."""

    def find(start):
        (file,) = (data / "corpus/hwloc").glob(start + "*")
        return file

    return find


@pytest.fixture
def written(tmp_path):
    """Saves a node of two packages, with XML put last inside each, the machine and the file."""

    def write(first="", second="", loose="", tail="", cores=2):
        words = ["lstopo-no-graphics", "-i", f"pack:2 [numa] core:{cores} pu:1", "--of", "xml"]
        text = subprocess.run(words, check=True, capture_output=True, text=True).stdout
        close = "\n    </object>"
        a, b, rest = text.split(close)
        rest = (loose + rest).replace("</topology>", tail + "</topology>")
        (tmp_path / "node.xml").write_text(a + first + close + b + second + close + rest)
        return tmp_path / "node.xml"

    return write


@pytest.fixture
def stand_ins(build_dir):
    """The variables under which stand-in libraries show these devices."""

    def variables(**shown):
        names = {"CUDA": "cuda", "NVML": "nvidia-ml", "HSA": "hsa-runtime64", "OPENCL": "OpenCL"}
        path = ":".join(str(build_dir / "stand-ins" / names[runtime]) for runtime in shown)
        lists = {f"STAND_IN_{name}": value for name, value in shown.items() if value is not None}
        return {"LD_LIBRARY_PATH": path} | lists

    return variables


@pytest.fixture
def on_fake_sysfs(testbed):
    def run(*words, **variables):
        words = [testbed / "fake-sysfs", *map(str, words)]
        done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
