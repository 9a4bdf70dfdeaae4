"""Numerical methods: functions from arrays to frozen results, without I/O or plotting.

Start with `scatter` (class means and scatter matrices) and `pencil` (eigenproblems). The other
methods are built on those two.
"""
