"""Seeded random graph specs, and images for them."""

import random

import numpy as np

BORDERS = ("undefined", "replicate", "constant")
FILTERS = ("box3x3", "gaussian3x3", "median3x3", "erode3x3", "dilate3x3")
FORMULAS = {
    "sharpen": (["p"], "U8", "5 * p[0, 0] - p[-1, 0] - p[1, 0] - p[0, -1] - p[0, 1]"),
    "skew": (["p", "q"], "S16", "(3 * p[-2, 1] - q[1, -3]) // 7 + abs(p - q[0, 2]) % 5 - min(p, q[1, 0], 90)"),
    "ratio": (["p", "q"], "U8", "p[0, 1] ** 3 // max(q[-1, 0] * q, 1) - -p // 4"),
}


def graph_spec(program, inputs=None, border="undefined", **keys):
    value = {"border_value": 201} if border == "constant" else {}
    return {"kind": "graph", "inputs": inputs or {"src": "U8"}, "graph": program, "border": border, **value, **keys}


def random_calls(seed, count, formulas=True):
    """Each is (targets, kernel, inputs, parameters), on the inputs a and b (U8) and s (S16)."""
    rng = random.Random(seed)
    names = {"U8": ["a", "b"], "S16": ["s"]}

    def pick(format):
        return rng.choice(names[format][-3:])

    calls = []
    for index in range(count):
        first, second = rng.choices(("U8", "S16"), (2, 1), k=2)
        both, policy = [pick(first), pick(second)], rng.choice(("wrap", "saturate"))
        widest = "U8" if first == second == "U8" else "S16"
        to, other, low = rng.choice((widest, "S16")), "S16" if first == "U8" else "U8", rng.randrange(200)
        scaling = {
            "scale": rng.choice((1, 2, 0.25, 1 / 255, 2**-15)),
            "rounding": rng.choice(("to_zero", "to_nearest_even")),
        }
        levels = rng.choice(({"value": low}, {"lower": low, "upper": low + 50, "true_value": 7, "false_value": 90}))
        options = [
            *((kernel, [pick("U8")], {}, ["U8"]) for kernel in (*FILTERS, "not_")),
            (rng.choice(("and_", "or_", "xor")), [pick("U8"), pick("U8")], {}, ["U8"]),
            (rng.choice(("min", "max")), [pick(first), pick(first)], {}, [first]),
            (rng.choice(("add", "subtract")), both, {"policy": policy, "to": to}, [to]),
            ("multiply", both, {"policy": policy, "to": to, **scaling}, [to]),
            ("abs_diff", both, {"to": to}, [to]),
            ("weighted_average", [pick("U8"), pick("U8")], {"alpha": rng.randrange(11) / 10}, ["U8"]),
            ("convert_depth", both[:1], {"to": other, "policy": policy, "shift": rng.randrange(8)}, [other]),
            ("threshold", both[:1], levels, ["U8"]),
            ("sobel3x3", [pick("U8")], {}, ["S16", "S16"]),
            ("magnitude", [pick("S16"), pick("S16")], {}, ["S16"]),
            ("phase", [pick("S16"), pick("S16")], {}, ["U8"]),
            *((name, both[: len(each[0])], {}, [each[1]]) for name, each in FORMULAS.items() if formulas),
        ]
        kernel, inputs, parameters, formats = rng.choice(options)
        targets = [f"v{index}_{at}" for at in range(len(formats))]
        for target, format in zip(targets, formats, strict=True):
            names[format].append(target)
        calls.append((targets, kernel, inputs, parameters))
    return calls


def spec_of(calls, border):
    """What no call reads is an output, and so is the middle call's result."""
    lines = [
        f"{', '.join(targets)} = {kernel}({', '.join([*inputs, *(f'{k}={v!r}' for k, v in parameters.items())])})"
        for targets, kernel, inputs, parameters in calls
    ]
    read = {name for _, _, inputs, _ in calls for name in inputs}.difference(calls[len(calls) // 2][0])
    outputs = [name for targets, *_ in calls for name in targets if name not in read]
    kernels = {name: dict(zip(("inputs", "output", "formula"), each, strict=True)) for name, each in FORMULAS.items()}
    return graph_spec("\n".join(lines), {"a": "U8", "b": "U8", "s": "S16"}, border, outputs=outputs, kernels=kernels)


def noise(graph, seed=0):
    """For each input. One value in eight is an extreme of its type."""
    rng = np.random.default_rng(seed)

    def plane(layout):
        limits = np.iinfo(layout.dtype)
        values = rng.integers(limits.min, limits.max, layout.shape, layout.dtype, endpoint=True)
        extremes = rng.choice(np.array([limits.min, limits.max, 0], layout.dtype), layout.shape)
        return np.where(rng.random(layout.shape) < 1 / 8, extremes, values)

    return {value.name: value.type.join([plane(each) for each in value.type.layouts]) for value in graph.inputs}


def named_outputs(compiled, function, inputs):
    results, names = function(**inputs), [value.name for value in compiled.graph.outputs]
    return dict(zip(names, results if len(names) > 1 else [results], strict=True))
