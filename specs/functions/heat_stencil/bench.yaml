name: Heat stencil
description: |
  One explicit step of the heat equation on a square grid, with the five-point Laplacian. The border keeps its values.
xlabel: Cells
input_generator: cases.py:inputs
validator: cases.py:validate
baseline: numpy
implementations:
  - name: numpy
    description: Shifted views of the grid.
    function: with_numpy.py:step
  - name: numba
    description: One pass, row by row.
    function: with_numba.py:step
  - name: numba_parallel
    description: The same `step_row`, with the rows split between threads.
    function: with_numba.py:step_in_parallel
  - name: cupy
    description: On the GPU. The time includes the copies there and back.
    function: with_cupy.py:step
    requires: [gpu]
