"""The words that reports use."""

from ..experiments.expression.scoring import PASSING_LOSS
from .concerns import NOISY_CV_PERCENT, NOISY_SPREAD

GLOSSARY_TERMS = {
    "Results": {
        "spec": "A YAML file that describes one test: a formula, an OpenVX graph, or Python functions.",
        "case": "A spec at one size, resolution or input.",
        "variant": "One way to compute a case. Its output is checked before it is timed.",
        "sample": "The seconds of one call. Short calls are timed in batches. Tables give the median sample.",
        "first call": "The call that is checked. It includes any compiling, and is no sample.",
        "wrong, crashed, timeout, error": "The case has no time, and is in no score.",
        "skipped": "The framework or the machine lacks something that the case needs.",
        "busy": "Other processes were using the machine, so times may be too long. Measure again before quoting them.",
        "crowded": "On an idle machine, a function's threads waited for a core, so its time may be too long.",
        "noisy": f"The quartiles of some variant's samples are more than {NOISY_SPREAD:.0%} of its median apart. "
        f"For an imported result with no samples, the coefficient of variation is above {NOISY_CV_PERCENT}%.",
        "unchecked": "There was nothing to check the output against.",
        "imported": "Another tool measured it, and specc checked none of its outputs.",
    },
    "Expressions": {
        "interface": "A spelling of the formula, such as the @ operator or multi_dot.",
        "positive reference": "The best plan that specc finds for the formula, or the one that its author wrote.",
        "negative reference": "A poor plan: the formula as written with no optimiser, or the worst order of a chain.",
        "slowdown": "How much longer a variant takes than the positive reference, as a share of that reference's "
        "median. It is 0 where their quartiles overlap, unless the verdict is fail.",
        "loss": "An interface's slowdown over that of the negative reference: 0 is as fast as the best plan, and 1 "
        "as slow as the poor one. A spec has the loss of its best interface.",
        "pass, fail": f"The loss is at most {PASSING_LOSS}, or above it.",
        "inconclusive": f"The loss could be on either side of {PASSING_LOSS}, or the references cannot be told apart.",
        "mean loss": "The arithmetic mean over the specs that have a loss.",
        "diagnosis": "The optimisations that a framework misses, and what each is worth. It needs --diagnose.",
    },
    "Graphs": {
        "MP/s": "Millions of pixels a second: the resolution over the median time of one run of the graph.",
        "scenario": "What is measured of a graph, such as its throughput or the cost of verifying it.",
        "Vision Score": "The geometric mean of MP/s over the shipped kernels and pipelines that ran. The Enhanced "
        "Vision Score is that of the enhanced feature set. Compare two only if they cover the same cases.",
        "Framework Score": "As in openvx-mark, the geometric mean of graph_speedup, virtual_dividend, "
        "parallelism_efficiency and concurrency_speedup.",
        "Adjusted Framework Score": "The same from ratios that are 1 for a runtime that just runs its nodes in "
        "order. It gains nothing from a slow immediate mode.",
    },
    "Function benchmarks": {
        "baseline": "The implementation that the others are compared with.",
        "speed-up": "The baseline's median over an implementation's. Over several inputs, the geometric mean.",
        "throughput": "The input's x over the median time.",
    },
}
