"""A real Slurm, started for the tests that ask for it."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
# With these two parameters the daemons listen on the address of their host's name alone.
CONFIG = """\
ClusterName=trial
SlurmctldHost=localhost({address})
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=3
KillWait=2
NodeName=node1 NodeHostname=localhost NodeAddr={address} CPUs=2
PartitionName=main Nodes=node1 Default=YES
PartitionName=other Nodes=node1
"""


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Slurm:
    def __init__(self, folder):
        self.config = folder / "slurm.conf"
        self.environment = {**os.environ, "PATH": PATH, "SLURM_CONF": str(self.config)}
        self.daemons = []

    def __call__(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout.strip()

    def start(self, *command):
        log = self.config.with_name(f"{command[0]}.log")
        with log.open("wb") as file:
            self.daemons.append(subprocess.Popen(command, env=self.environment, stdout=file, stderr=file))

    def addresses(self):
        sockets = (each for daemon in self.daemons for each in psutil.Process(daemon.pid).net_connections())
        return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}

    def empty_queue(self):
        self("scancel", "--me")
        wait_until(lambda: not self("squeue", "--noheader"))

    def stop(self):
        for daemon in reversed(self.daemons):
            daemon.kill()
            daemon.wait()


@pytest.fixture(scope="session")
def slurm_daemons():
    """One node on loopback with no accounting, whose key, configuration and state are all in a temporary folder."""
    if not all(shutil.which(program, path=PATH) for program in ("slurmctld", "slurmd", "sbatch", "munged")):
        pytest.skip("needs slurm-wlm and munge")
    address = socket.gethostbyname(socket.gethostname())
    if not ip_address(address).is_loopback:
        pytest.skip("Slurm listens where this host's name points, which is not loopback")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="slurm-") as name, ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        slurm = Slurm(folder)
        stack.callback(slurm.stop)
        slurm.config.write_text(
            CONFIG.format(folder=folder, address=address, user=getpass.getuser(), ports=free_ports(2))
        )
        files = (f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed"))
        slurm.start("munged", "--foreground", "--origin=127.0.0.1", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        slurm.start("slurmctld", "-D")
        slurm.start("slurmd", "-D", "-N", "node1")
        wait_until(lambda: slurm("sinfo", "--noheader", "--format=%T") == "idle", 30)
        assert slurm.addresses() == {address}
        yield slurm


@pytest.fixture
def slurm(slurm_daemons, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(slurm_daemons.config))
    yield slurm_daemons
    slurm_daemons.empty_queue()
