import sys
from importlib.util import module_from_spec, spec_from_file_location

import pytest

SOURCE = """
from lexchain.plugin import kernel

@kernel
def double(number):
    return 2 * number
"""


@pytest.fixture
def double(save, monkeypatch):
    """Runs the kernel as a new process would. Returns whether its code came from the cache."""
    path = save(SOURCE, "loops.py")

    def run():
        spec = spec_from_file_location("loops", path)
        monkeypatch.setitem(sys.modules, "loops", module := module_from_spec(spec))
        spec.loader.exec_module(module)
        function = module.double
        assert function(21) == 42
        return bool(function._compiled.stats.cache_hits)

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "spoil", [lambda data: data[:50], lambda data: data[:400] + bytes(99) + data[499:], lambda _: b""]
)
def test_a_spoilt_cache_is_made_again(double, tmp_path, suffix, spoil):
    assert [double(), double()] == [False, True]
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(spoil(path.read_bytes()))
    double()
    assert double()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_cannot_be_written_only_costs_time(double, tmp_path, suffix):
    double()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.unlink()
    path.mkdir()
    assert [double(), double()] == [False, False]
