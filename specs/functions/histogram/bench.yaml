name: Histogram
description: |
  Counts values from [0, 1) into bins of equal width. The number of bins is a power of two, so no rounding can move a
  value across an edge, and the counts must be exact.
xlabel: Values
input_generator: cases.py:inputs
validator: cases.py:validate
baseline: numpy
implementations:
  - name: numpy
    description: All the bin numbers at once, then `bincount`.
    function: with_numpy.py:count
  - name: numba
    description: One pass.
    function: with_numba.py:count
  - name: numba_parallel
    description: A histogram for each thread, added up at the end.
    function: with_numba.py:count_in_parallel
  - name: cupy
    description: On the GPU. The time includes the copies there and back.
    function: with_cupy.py:count
    requires: [gpu]
