import pytest


@pytest.fixture(scope="session")
def cache(cache, is_sanitized):
    """The build's CMake variables. A build with sanitizers is none to install, so it skips."""
    if is_sanitized:
        pytest.skip("built with sanitizers")
    return cache
