name: Pairwise potential
description: |
  The electrostatic energy of point charges: the sum of `q[i] q[j] / r` over every pair. The work grows with the square
  of the number of particles.
xlabel: Particles
input_generator: cases.py:inputs
validator: cases.py:validate
baseline: numpy
implementations:
  - name: numpy
    description: A matrix of every distance, which holds each pair twice.
    function: with_numpy.py:energy
  - name: numba
    description: Each pair once, with no matrix.
    function: with_numba.py:energy
  - name: numba_parallel
    description: The same `energy_with_later`, with the particles split between threads.
    function: with_numba.py:energy_in_parallel
  - name: cupy
    description: On the GPU. The time includes the copies there and back.
    function: with_cupy.py:energy
    requires: [gpu]
