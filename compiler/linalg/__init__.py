"""Formulas: checked, planned and turned into lists of kernel calls, from shapes and properties alone."""
