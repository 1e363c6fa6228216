import pytest

from lexchain.tables import source


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def small_blocks(monkeypatch):
    """Puts the edges of blocks inside rows, quotes and characters."""
    monkeypatch.setattr(source, "BLOCK_BYTES", 31)
