"""Turning a notebook into a script: its code cells in order, with plain Python for the magics.

IPython's own transformer finds the magics, and rewrites each as a call of `get_ipython()`. There
is no IPython shell under `minigraph run`, so each such call is then replaced by what it stands for.
"""

import ast
import json
import re
import sys
from pathlib import Path

NEW_CELL = "# In[ ]:"
MINIGRAPH_CELL = "# %%minigraph"  # the cell is a program of its own, with a fresh graph

_SHELL_CALL = re.compile(r"(?P<indent>\s*)(?P<target>.*?= *)?(?P<call>get_ipython\(\)\.\w+\(.*\))")
# These magics only change what a notebook displays, so leaving them out changes no result.
_DISPLAY_ONLY = {
    "aimport", "autoreload", "config", "load_ext", "lsmagic", "matplotlib", "pinfo", "pinfo2",
    "reload_ext", "tensorboard", "tensorflow_version", "who", "whos",
}  # fmt: skip


def notebook_as_script(path: Path) -> str:
    """Return the notebook's code cells as one script, and print which magics are left out.

    Raises ValueError, with the cause, if the file is not a notebook or cannot be run.
    """
    cells = enumerate(_code_cells(path.read_text("utf-8-sig")), 1)
    return "".join(f"{NEW_CELL}\n{_as_python(cell, number)}\n" for number, cell in cells)


def _code_cells(text: str) -> list[str]:
    import nbformat  # slow to load

    try:
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        cells = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
        language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
    except Exception as error:  # nbformat raises many classes, depending on what is wrong
        cause = "its cells or its format version are missing or damaged"
        if isinstance(error.__cause__, json.JSONDecodeError):
            cause = f"it is not valid JSON ({error.__cause__})"
        raise ValueError(f"it is not a Jupyter notebook: {cause}.") from None
    if not all(isinstance(cell, str) for cell in cells):
        raise ValueError("it is not a Jupyter notebook: the source of a code cell is not text.")
    if not str(language).lower().startswith("python"):
        raise ValueError(f"it is a notebook in {language}, and minigraph runs only Python.")
    return cells


def _as_python(cell: str, number: int) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to load

    first, _, body = cell.lstrip().partition("\n")
    if first.split()[:1] == ["%%minigraph"]:
        if first.strip() != "%%minigraph":
            raise ValueError(
                f"code cell {number} begins with `{first.strip()}`, and a single cell cannot have "
                "options here. Remove them. To optimize every cell, use `minigraph run --optimize`."
            )
        return f"{MINIGRAPH_CELL}\n{body}"
    written = set(map(str.strip, cell.splitlines()))
    lines = TransformerManager().transform_cell(cell).removesuffix("\n").split("\n")
    return "\n".join(x if x.strip() in written else _without_shell(x, number) for x in lines)


def _without_shell(line: str, number: int) -> str:
    """Return plain Python for a line that IPython's transformer has written."""
    match = _SHELL_CALL.fullmatch(line)
    if not match:
        return line
    call = ast.parse(match["call"], mode="eval").body
    assert isinstance(call, ast.Call)
    method, words = ast.unparse(call.func), [ast.literal_eval(x) for x in call.args]
    indent, target = match["indent"], match["target"] or ""
    if method.endswith("run_cell_magic"):
        name, options, body = words
        command = f"%%{name} {options}".strip()
        if name in ("time", "capture") and not options:
            return f"# {command}\n{_as_python(body, number)}"
        if name == "capture":
            _say(number, f"runs without `{command}`, so its output is shown and not stored")
            return f"# {command}\n{_as_python(body, number)}"
    elif method.endswith("run_line_magic"):
        name, options = words
        command = f"%{name} {options}".strip()
        if name == "time" and options:
            return indent + target + _as_python(options, number)
    else:
        name, command = "", f"!{words[0]}"
    if target:
        raise ValueError(
            f"code cell {number} needs the result of `{command}`, which only IPython can run. "
            "Replace that line with Python."
        )
    if name not in _DISPLAY_ONLY:
        _say(number, f"has `{command}`, which is not run. Results that depend on it will differ")
    return f"{indent}pass  # {command}"


def _say(number: int, what: str) -> None:
    print(f"minigraph run: code cell {number} {what}.", file=sys.stderr)
