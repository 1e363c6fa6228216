import pytest

from lexchain.tables import source


@pytest.fixture
def small_blocks(monkeypatch):
    """Puts the edges of blocks inside rows, quotes and characters."""
    monkeypatch.setattr(source, "BLOCK_BYTES", 31)
