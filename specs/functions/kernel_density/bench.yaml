name: Kernel density
description: |
  Evaluates a Gaussian kernel density estimate of 2,000 observations at a number of points. The work is bound by `exp`.
xlabel: Points
input_generator: cases.py:inputs
validator: cases.py:validate
baseline: numpy
implementations:
  - name: numpy
    description: A matrix of every distance.
    function: with_numpy.py:density
  - name: numba
    description: A running sum for each point, with no matrix.
    function: with_numba.py:density
  - name: numba_parallel
    description: The same `density_at`, with the points split between threads.
    function: with_numba.py:density_in_parallel
  - name: cupy
    description: On the GPU. The time includes the copies there and back.
    function: with_cupy.py:density
    requires: [gpu]
