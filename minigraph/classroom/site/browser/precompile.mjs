// node precompile.mjs, in the folder that holds Pyodide and the wheels.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

process.on("uncaughtException", (error) => {
  console.error(error.message); // Node's own report quotes a line of a megabyte
  process.exit(1);
});

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
const packages = Object.keys(JSON.parse(readFileSync("pyodide-lock.json")).packages);
const pyodide = await loadPyodide({ packages });
pyodide.mountNodeFS("/site", process.cwd());
pyodide.pyimport("minigraph.classroom.site.browser.precompile").precompile("/site");
