"""`--slurm KEY=VALUE`: what the jobs ask of the scheduler. Only `setup` is free text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from specc.schema.wording import choices_help

from ..errors import BadCall

_NAME = r"\w[\w.@+-]*"
_NAMES = rf"{_NAME}(,{_NAME})*"
_NODES = r"\w[\w.,\[\]-]*"
_COUNT = r"[1-9]\d{0,6}"


@dataclass(frozen=True)
class Key:
    pattern: str
    example: str
    # The option of sbatch that takes the value as it is, and the variable that would overrule that option.
    option: str | None = None
    variable: str | None = None


KEYS = {
    "partition": Key(_NAMES, "batch", "partition", "SBATCH_PARTITION"),
    "account": Key(_NAME, "physics", "account", "SBATCH_ACCOUNT"),
    "qos": Key(_NAME, "long", "qos", "SBATCH_QOS"),
    "reservation": Key(_NAMES, "course", "reservation", "SBATCH_RESERVATION"),
    "constraint": Key(r"[\w.,&|*()\[\]:+-]+", "zen4", "constraint", "SBATCH_CONSTRAINT"),
    "nodelist": Key(_NODES, "node07", "nodelist"),
    "exclude": Key(_NODES, "node[01-04]", "exclude"),
    "time": Key(r"(\d+-)?\d+(:\d+){0,2}", "30 (minutes), 2:00:00 or 1-12", "time", "SBATCH_TIMELIMIT"),
    "gpus": Key(rf"({_NAME}:)?{_COUNT}", "1 or a100:1", "gpus-per-node", "SBATCH_GPUS_PER_NODE"),
    "gres": Key(r"\w[\w.,:-]*", "gpu:1", "gres", "SBATCH_GRES"),
    "mem": Key(r"\d+([KMGTkmgt][Bb]?)?", "64G", "mem", "SBATCH_MEM_PER_NODE"),
    "cpus": Key(_COUNT, "16", "cpus-per-task"),
    "begin": Key(r"\w[\w:+/-]*", "22:00 or now+1hour", "begin"),
    "dependency": Key(r"\w[\w:,?+]*", "afterany:4711", "dependency"),
    "mail-user": Key(_NAME, "me@example.org", "mail-user"),
    "mail-type": Key(_NAMES, "END,FAIL", "mail-type"),
    "exclusive": Key(r"(?i:true|false|yes|no|1|0)", "false"),
    "jobs": Key(_COUNT, "50"),
    "parallel": Key(_COUNT, "4"),
    "setup": Key(r"[^\0]+", "module load cuda"),
}
_SYNONYMS = {key.option: name for name, key in KEYS.items() if key.option}
_LOCAL_KEYS = ("jobs", "setup")
_NODE_TYPE_KEYS = ("partition", "constraint", "nodelist", "gpus", "gres")


@dataclass(frozen=True)
class Request:
    cluster: str
    values: Mapping[str, str] = field(default_factory=dict)
    # Lines of shell, which each job runs first.
    setup: Sequence[str] = ()

    @property
    def is_exclusive(self) -> bool:
        return self.values.get("exclusive", "true").lower() in ("true", "yes", "1")

    @property
    def node_type(self) -> list[str | None]:
        """What says which nodes are meant."""
        return [self.cluster, *map(self.values.get, _NODE_TYPE_KEYS)]

    def count(self, key: str) -> int | None:
        return int(self.values[key]) if key in self.values else None


def parse_request(cluster: str, assignments: Sequence[str]) -> Request:
    values, setup = {}, []
    for assignment in assignments:
        typed, equals, value = assignment.partition("=")
        name = typed.strip().lower().replace("_", "-")
        name = _SYNONYMS.get(name, name)
        if not equals:
            raise BadCall(f"--slurm takes KEY=VALUE, such as partition=batch, not {assignment!r}")
        if name not in KEYS:
            raise BadCall(f"--slurm has no key {typed!r}: {choices_help(name, list(KEYS))}")
        if cluster == "local" and name not in _LOCAL_KEYS:
            raise BadCall(f"--slurm {name} does not affect --cluster local, which takes {' and '.join(_LOCAL_KEYS)}")
        if not re.fullmatch(KEYS[name].pattern, value, re.ASCII):
            raise BadCall(f"--slurm {name} cannot be {value!r}: write a value such as {KEYS[name].example}")
        if name in values:
            raise BadCall(f"--slurm {name} is given twice")
        if name == "setup":
            setup.append(value)
        else:
            values[name] = value
    return Request(cluster, values, setup)
