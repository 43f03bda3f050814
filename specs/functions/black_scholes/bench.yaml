name: Black-Scholes
description: |
  Prices European call options with the Black-Scholes formula. The work is bound by `log`, `exp` and the normal
  distribution function.
xlabel: Options
input_generator: cases.py:inputs
validator: cases.py:validate
baseline: numpy
implementations:
  - name: numpy
    description: Whole arrays, with SciPy's normal distribution function.
    function: with_numpy.py:price
  - name: numba
    description: One option at a time, with no temporary arrays.
    function: with_numba.py:price
  - name: numba_parallel
    description: The same `price_one`, with the options split between threads.
    function: with_numba.py:price_in_parallel
  - name: cupy
    description: On the GPU. The time includes the copies there and back.
    function: with_cupy.py:price
    requires: [gpu]
