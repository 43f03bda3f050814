"""Records a library's outputs as the fixture of tests/compiler/openvx/test_recording.py.

python tests/benchmarks/openvx_record.py path/to/the/Khronos/sample/libopenvx.so
"""

import sys
from pathlib import Path

import numpy as np

from specc.compiler.targets.engines import get_engine

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from openvx_cases import CASES, RECORDING, case_graph, outputs_of, recording_key, seeded_inputs


def main(library):
    engine, inputs = get_engine("openvx", library=library), seeded_inputs(case_graph(*CASES[0]))
    arrays = {**inputs, "library": np.array(engine.versions()["openvx"])}
    for call, border in CASES:
        for index, output in enumerate(outputs_of(engine, case_graph(call, border), inputs).values()):
            arrays[recording_key(call, border, index)] = output
    np.savez_compressed(RECORDING, **arrays)
    print(f"{len(CASES)} cases from {arrays['library']} are in {RECORDING}")


if __name__ == "__main__":
    main(*sys.argv[1:])
