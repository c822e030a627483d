"""Finds the NumPy, PyTorch and JAX arrays that Python objects hold, and which ones share memory.

`walk` lists the arrays in an object. `arrays` says where each array lies in memory. `buffers` joins
the arrays whose memory overlaps. Nothing here changes an object, copies an array's contents or
imports PyTorch or JAX.
"""
