// Replaces an output's still picture with live pictures. This needs no kernel.
import { element } from "./dom.js";
import { Rewrites } from "./rewrites.js";
import { Stepper } from "./stepper.js";

export function showOutput(output, { pictures, style, oneAtATime }) {
  const viewOf = (shown) => (shown[0].kind === "rewrites" ? new Rewrites(shown[0]) : new Stepper(shown));
  const views = oneAtATime ? [] : [viewOf(pictures)];
  const row = element("div", "mg-viewer", ...views.map((view) => view.root));
  output.querySelector(".mg-still").replaceWith(element("style", "", style), row);

  // The cell may show the same recording already, in another output.
  function shownElsewhere({ identity }) {
    const steppers = (output.closest(".jp-OutputArea") ?? document).querySelectorAll(`[data-recording="${identity}"]`);
    return [...steppers].find((stepper) => !row.contains(stepper) && stepper.checkVisibility());
  }

  function open(index) {
    const { graphs } = pictures[index];
    // A number means that an earlier picture has the same graphs.
    views[index] ??= viewOf([{ ...pictures[index], graphs: typeof graphs === "number" ? pictures[graphs].graphs : graphs }]);
    row.replaceChildren(views[index].root);
    return views[index].root;
  }

  output.addEventListener("click", (event) => {
    const link = event.target.closest("[data-step], [data-picture]");
    if (!link || row.contains(link)) return;
    event.preventDefault();
    const { picture, step } = link.dataset;
    const stepper = picture ? open(Number(picture)) : (shownElsewhere(pictures[0]) ?? open(0));
    if (step) stepper.dispatchEvent(new CustomEvent("mg-go-to", { detail: Number(step) }));
    stepper.focus({ preventScroll: true });
    scrollToWhenSized(stepper);
  });
}

// A new stepper sets its height over the next few frames.
function scrollToWhenSized(stepper, height = -1, stableFrames = 0) {
  stepper.scrollIntoView({ block: "nearest" });
  const frames = stepper.offsetHeight === height ? stableFrames + 1 : 0;
  if (frames < 3) requestAnimationFrame(scrollToWhenSized.bind(null, stepper, stepper.offsetHeight, frames));
}
