"""Pencil-and-paper problems for the oral defence, and their rehearsal in a notebook."""
