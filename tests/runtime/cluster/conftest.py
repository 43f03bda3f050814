import json

import pytest
from own_slurm import wait_until


@pytest.fixture
def jobs(specc):
    return lambda *arguments, **options: json.loads(specc("status", "--json", *arguments, **options).stdout)["jobs"]


@pytest.fixture
def gate(tmp_path):
    """A set-up line that holds each job until the file `go` exists."""
    yield "setup=until [ -e go ]; do sleep 0.1; done"
    (tmp_path / "go").touch()


@pytest.fixture
def stuck(tmp_path):
    """A benchmark that writes its runner's process id to `stuck.pid`, and hangs until the file `go` exists."""
    folder = tmp_path / "stuck"
    folder.mkdir()
    (folder / "bench.yaml").write_text(
        "name: Stuck\ninput_generator: impl.py:inputs\nimplementations: [{name: one, function: 'impl.py:one'}]\n"
    )
    (folder / "impl.py").write_text(
        "import os, pathlib, time\n"
        "def inputs():\n"
        "    pathlib.Path('stuck' + '.pid').write_text(str(os.getppid()))\n"
        "    while not os.path.exists('go'):\n"
        "        time.sleep(0.1)\n"
        "    yield dict(category=(), x=1, input_args=(), input_kwargs={})\n"
        "def one():\n"
        "    return 1\n"
    )
    file = tmp_path / "stuck.pid"
    yield lambda: int(wait_until(lambda: file.exists() and file.read_text()))
    (tmp_path / "go").touch()
