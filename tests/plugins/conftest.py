import os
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


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, which also sees what is installed in `site`."""

    def run(*arguments, site="", cwd=None):
        path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd)

    return run


@pytest.fixture(scope="session")
def modules_after(python):
    """The modules that a command imports."""

    def run(*arguments, site=""):
        script = "import sys; from lexchain.cli import run; code = run(sys.argv[1:]); print(code, *sys.modules)"
        done = python("-c", script, *arguments, site=site)
        assert done.stdout, done.stderr
        code, *modules = done.stdout.splitlines()[-1].split()
        assert code == "0", done.stderr
        return set(modules)

    return run


@pytest.fixture(scope="session")
def tickets(pytestconfig):
    return pytestconfig.rootpath / "examples" / "tickets.csv"
