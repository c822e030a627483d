// Runs inline in each output: unpacks the viewer and its data, and hands over to output.js.
(async (script) => {
  // VS Code moves the script out of the output, to the element around it.
  const output = script.closest("[data-parcel]") ?? script.parentElement.querySelector("[data-parcel]");
  const bytes = Uint8Array.from(atob(output.dataset.parcel), (letter) => letter.charCodeAt(0));
  const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const parcel = await new Response(unzipped).json();
  const address = URL.createObjectURL(new Blob([parcel.script], { type: "text/javascript" }));
  const viewer = await import(address);
  URL.revokeObjectURL(address);
  viewer.showOutput(output, parcel);
})(document.currentScript);
