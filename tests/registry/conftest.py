import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Really installs projects or wheels, offline, into a new folder, which it returns."""

    def run(*sources):
        target = tmp_path_factory.mktemp("site")
        flags = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", *flags]
        done = subprocess.run([*pip, "--target", target, *sources], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return target

    return run


@pytest.fixture(scope="session")
def wheel_of(tmp_path_factory):
    builders = pytest.importorskip("hatchling.builders.wheel", reason="needs the dev extra")

    def build(project):
        folder = str(tmp_path_factory.mktemp("wheel"))
        return next(builders.WheelBuilder(str(project)).build(directory=folder, versions=["standard"]))

    return build
