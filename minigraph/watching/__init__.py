"""Watches a NumPy, PyTorch or JAX program as it runs on the real library.

`watcher` follows the user's statements with Python's tracing hook. `statements` says what each one
mentions, and `peeking` looks at those values without running any of the user's code. Each of the
`rules` looks for one kind of mistake, and `snapshots` keeps what the stepper shows. Nothing here
imports PyTorch or JAX, or changes a value of the program's.
"""
