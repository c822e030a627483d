// The host for an output with no kernel: swaps the still picture for live ones.
import { element } from "./dom.js";
import { Rewrites } from "./rewrites.js";
import { Stepper } from "./stepper.js";

export function showOutput(output, { pictures, style, oneAtATime }) {
  const viewOf = (shown) => (shown[0].kind === "rewrites" ? new Rewrites(shown[0]) : new Stepper(shown));
  const views = oneAtATime ? [] : [viewOf(pictures)];
  const row = element("div", "mg-viewer", ...views.map((view) => view.root));
  output.querySelector(".mg-still").replaceWith(element("style", "", style), row);

  output.addEventListener("click", (event) => {
    const link = event.target.closest("[data-step], [data-picture]");
    if (!link || row.contains(link)) return;
    event.preventDefault();
    const index = Number(link.dataset.picture ?? 0);
    const view = (views[index] ??= viewOf([pictures[index]]));
    row.replaceChildren(view.root);
    if (link.dataset.step) view.goTo(Number(link.dataset.step));
    view.root.focus();
  });
}
