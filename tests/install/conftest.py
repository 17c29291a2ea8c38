import re

import pytest


@pytest.fixture(scope="session")
def cache(build_dir):
    """The build's CMake variables. A build with sanitizers is none to install, so it skips."""
    text = (build_dir / "CMakeCache.txt").read_text()
    variables = dict(re.findall(r"^(\w+):\w+=(.*)$", text, re.MULTILINE))
    if "-fsanitize" in variables["CMAKE_CXX_FLAGS"]:
        pytest.skip("built with sanitizers")
    return variables
