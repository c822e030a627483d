// A side is one picture: a drawing, or a recording at some step. A comparison has two sides.
import { element } from "./dom.js";
import { GraphPanel } from "./graph.js";
import { Stage, slot } from "./stage.js";

export class Drawing {
  constructor({ graphs, title = "" }) {
    this.graph = new GraphPanel(graphs);
    this.viewports = [this.graph.viewport];
    this.root = element("div", "mg-half", element("p", "mg-title", title), this.graph.frame);
    this.root.addEventListener("mg-view", () => this.arrange());
    this.arrange();
  }

  arrange() {
    this.graph.frame.style.height = `${Math.max(60, this.graph.viewport.height)}px`;
  }
}

export class Recording {
  constructor(data, onStep) {
    const { title = "", last } = data;
    const stage = new Stage(data);
    Object.assign(this, { data, onStep, stage, graph: stage.graph, viewports: stage.viewports });
    this.counter = element("span", "mg-counter");
    this.counter.style.width = `${`step ${last} of ${last}`.length}ch`;
    this.scrubber = Object.assign(element("input", "mg-scrubber"), { type: "range", max: last });
    this.scrubber.ariaLabel = "Step";
    this.scrubber.addEventListener("input", () => this.goTo(this.scrubber.valueAsNumber));
    this.position = element("div", "mg-position", this.scrubber, this.counter);
    this.heading = element("div", "mg-heading", element("p", "mg-title", title), slot("div", "mg-run", "run"));
    this.root = element("div", "mg-half", this.heading, stage.root);
    this.root.addEventListener("mg-choose", ({ detail }) => this.visit(detail));
    this.root.addEventListener("click", ({ target }) => {
      const mark = target.closest(".mark");
      if (mark) this.goTo(Number(mark.dataset.step));
    });
  }

  get hasEnded() {
    return this.step === this.data.last;
  }

  goTo(step) {
    this.step = Math.max(0, Math.min(this.data.last, step));
    this.root.dataset.step = this.scrubber.value = this.step;
    this.counter.textContent = `step ${this.step} of ${this.data.last}`;
    this.stage.show(this.step, this.root);
    this.onStep(this.step);
  }

  // Moving by op skips the steps of ops that are not drawn.
  move(direction, stride) {
    if (stride === "op" && this.graph.everyNode) return this.goTo(this.step + direction);
    const stops = [...this.data.stops[stride], ...(stride === "op" ? this.stopsInOpenScopes() : [])];
    if (direction > 0) this.goTo(Math.min(this.data.last, ...stops.filter((stop) => stop > this.step)));
    else this.goTo(Math.max(0, ...stops.filter((stop) => stop < this.step)));
  }

  stopsInOpenScopes() {
    const { stepsInScopes } = this.data;
    return this.graph.revealedOps().flatMap((op) => (Object.hasOwn(stepsInScopes, op) ? stepsInScopes[op] : []));
  }

  // Each click on an op goes to the next of its steps. After the last comes the first.
  visit(node) {
    const stepsOf = (op) => (Object.hasOwn(this.data.stepsOf, op) ? this.data.stepsOf[op] : []);
    const steps = stepsOf(node).length ? stepsOf(node) : this.graph.opsOf(node).flatMap(stepsOf).sort((a, b) => a - b);
    if (steps.length) this.goTo(steps.find((step) => step > this.step) ?? steps[0]);
  }
}
