// JupyterLite imports this module in place of Pyodide. It loads Graphviz before Python starts, so
// that Python can call Graphviz without waiting.
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide as load } from "./pyodide.js";
import { instance } from "./viz.js";

const CONFIG = `get_config().InteractiveShellApp.extensions.append(
    "minigraph.classroom.site.browser.extension")`;

// Browsers refuse a .wasm file of any other type, and nginx before 1.21 does not know this type.
const WASM = "application/wasm";
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = async (request, imports) => {
  let response = await request;
  if (response.headers.get("Content-Type") !== WASM) {
    response = new Response(response.body, { headers: { "Content-Type": WASM } });
  }
  return instantiateStreaming(response, imports);
};

export async function loadPyodide({ packages, courseWheelURL, ...options }) {
  const [pyodide, viz] = await Promise.all([
    load({ ...options, packages: [...packages, courseWheelURL], createPyodideModule }),
    instance(),
  ]);
  globalThis.graphviz = (dot, format, engine) => viz.renderString(dot, { format, engine });
  pyodide.FS.mkdirTree("/etc/ipython");
  pyodide.FS.writeFile("/etc/ipython/ipython_config.py", CONFIG);
  // Imports search the student's folder last. Each search there is a slow request to the page,
  // and a copy of a checker there may be out of date.
  pyodide.runPython(`import sys; sys.path.sort(key=lambda folder: folder == "")`);
  return pyodide;
}
