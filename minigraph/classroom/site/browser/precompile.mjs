// Run as `node precompile.mjs`, in the folder that holds Pyodide and the wheels.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

process.on("uncaughtException", (error) => {
  console.error(error.message); // Node's own report prints a source line that is a megabyte long
  process.exit(1);
});

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
const packages = Object.keys(JSON.parse(readFileSync("pyodide-lock.json")).packages);
// A fixed seed, so that the same sources give the same bytecode.
const pyodide = await loadPyodide({ packages, env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/site", process.cwd());
pyodide.pyimport("minigraph.classroom.site.browser.precompile").precompile("/site");
