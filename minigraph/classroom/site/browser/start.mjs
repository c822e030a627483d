// JupyterLite imports this in place of Pyodide. Graphviz is ready before Python is, so Python can
// call it without waiting.
import { loadPyodide as load } from "./pyodide.mjs";
import { instance } from "./viz.js";

const CONFIG = `get_config().InteractiveShellApp.extensions.append(
    "minigraph.classroom.site.browser.extension")`;

export async function loadPyodide(options) {
  const [pyodide, viz] = await Promise.all([load(options), instance()]);
  globalThis.graphviz = (dot, format, engine) => viz.renderString(dot, { format, engine });
  pyodide.FS.mkdirTree("/etc/ipython");
  pyodide.FS.writeFile("/etc/ipython/ipython_config.py", CONFIG);
  // Each look into the student's folder is a slow round trip to the page, so imports look there last.
  pyodide.runPython(`import sys; sys.path.sort(key=lambda folder: folder == "")`);
  return pyodide;
}
