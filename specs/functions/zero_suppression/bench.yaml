name: Zero suppression
description: |
  A detector trace is mostly noise. Every sample whose magnitude is below the noise floor becomes zero, so that the
  trace compresses well. The work is bound by memory.
xlabel: Samples
input_generator: cases.py:inputs
validator: cases.py:validate
baseline: numpy
implementations:
  - name: numpy
    description: A copy, and an assignment through a mask.
    function: with_numpy.py:suppress
  - name: numba
    description: One pass, with no mask in memory.
    function: with_numba.py:suppress
  - name: numba_parallel
    description: The same pass, split between threads.
    function: with_numba.py:suppress_in_parallel
  - name: cupy
    description: On the GPU. The time includes the copies there and back.
    function: with_cupy.py:suppress
    requires: [gpu]
