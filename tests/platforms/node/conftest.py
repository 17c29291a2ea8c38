import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text, name="node.xml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return save
