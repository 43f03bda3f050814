"""What a kernel does on NumPy arrays, outside any engine: its sequential steps, and the judging of its outputs."""
