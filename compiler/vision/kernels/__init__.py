"""The catalogue: one definition a kernel, after the OpenVX 1.3 specification. Any module put here is loaded."""
