// Renders a widget, and keeps its picture and its Python object synchronized.
import { Game } from "./game.js";
import { Stepper } from "./stepper.js";

function renderStepper(model, el) {
  const data = { ...model.get("picture"), opening: model.get("step") };
  const stepper = new Stepper([data], (step) => {
    model.set("step", step);
    model.save_changes();
  });
  model.on("change:step", () => {
    const step = model.get("step");
    if (step !== stepper.recordings[0].step) stepper.goTo(step);
    stepper.footer.describe(step > data.last ? `There is no step ${step}: they go from 0 to ${data.last}.` : "");
  });
  model.on("msg:custom", ({ refusal }) => stepper.footer.describe(refusal));
  el.append(stepper.root);
  return () => stepper.pause();
}

function renderGame(model, el) {
  const game = new Game((move) => model.send(move));
  game.show(model.get("picture"));
  model.on("change:picture", () => game.show(model.get("picture")));
  el.append(game.root);
}

export default {
  render({ model, el }) {
    el.classList.add("mg-viewer");
    // ipywidgets marks a widget whose kernel has gone, but anywidget removes the listener that does it.
    model.on("comm_live_update", () => el.classList.add("jupyter-widgets-disconnected"));
    return (model.get("picture").kind === "game" ? renderGame : renderStepper)(model, el);
  },
};
