"""A run as jobs on a cluster. Only submitting loads submitit."""
