"""The cost of watching: python benchmarks/watching.py [--wall]

Each script runs as a whole process, once with `python` and once with `minigraph run`. The times
are CPU seconds, or with `--wall` the seconds that passed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TORCH = """
import copy, torch
from torch import nn
torch.manual_seed(0)
x, y = torch.randn(64, {width}), torch.randn(64, 1)
model = nn.Sequential(nn.Linear({width}, {hidden}), nn.ReLU(), nn.Linear({hidden}, 1))
optimizer, lowest, losses = torch.optim.SGD(model.parameters(), lr=1e-4), 1e9, []
for step in range({steps}):
    prediction = model(x)
    loss = nn.functional.mse_loss(prediction, y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    losses.append(loss.item())
    if step % 100 == 0 and loss.item() < lowest:
        lowest = loss.item()
        best = copy.deepcopy(model.state_dict())
model.load_state_dict(best)
print(lowest)
"""
NUMPY = """
import numpy as np
rng = np.random.default_rng(0)
x, y = rng.normal(size=(64, 1000)), rng.normal(size=(64, 10))
w1, w2 = rng.normal(size=(1000, 100)), rng.normal(size=(100, 10))
for step in range({steps}):
    hidden = np.maximum(x @ w1, 0)
    error = hidden @ w2 - y
    gradient = (2 * error @ w2.T) * (hidden > 0)
    w2 -= 1e-6 * hidden.T @ (2 * error)
    w1 -= 1e-6 * x.T @ gradient
print(np.square(error).sum())
"""
JAX = """
import jax, jax.numpy as jnp
keys = jax.random.split(jax.random.key(0), 3)
x = jax.random.normal(keys[0], (64, 100))
params = jax.random.normal(keys[1], (100, 100)), jax.random.normal(keys[2], (100, 1))
def loss(params):
    return jnp.mean((jnp.tanh(x @ params[0]) @ params[1]) ** 2)
@jax.jit
def update(params):
    return jax.tree.map(lambda p, g: p - 0.01 * g, params, jax.grad(loss)(params))
for step in range({steps}):
    params = update(params)
print(loss(params))
"""
SCRIPTS = {
    "PyTorch, 500 steps": TORCH.format(width=1000, hidden=100, steps=500),
    "PyTorch, 5,000 steps": TORCH.format(width=1000, hidden=100, steps=5000),
    "PyTorch, 25 million parameters, 10 steps": TORCH.format(width=5000, hidden=5000, steps=10),
    "NumPy, 500 steps": NUMPY.format(steps=500),
    "NumPy, 5,000 steps": NUMPY.format(steps=5000),
    "JAX, 500 steps": JAX.format(steps=500),
    "JAX, 5,000 steps": JAX.format(steps=5000),
}


def measure(*arguments):
    """Run Python, and return its seconds, its peak memory in MiB, and what it printed."""
    started, environment = time.perf_counter(), os.environ | {"OMP_NUM_THREADS": "1"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "env": environment}
    with subprocess.Popen([sys.executable, *arguments], **options) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    return wall if "--wall" in sys.argv else cpu, usage.ru_maxrss / 1024, printed


def main():
    print("| Script | Plain | Watched | Ratio | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.py")
        for name, text in SCRIPTS.items():
            script.write_text(text)
            plain, low, expected = measure(script)
            watched, high, printed = measure("-m", "minigraph", "run", script)
            assert printed == expected
            times = f"{plain:.2f} s | {watched:.2f} s | {watched / plain:.2f}"
            print(f"| {name} | {times} | {low:.0f} and {high:.0f} MiB |", flush=True)


if __name__ == "__main__":
    main()
