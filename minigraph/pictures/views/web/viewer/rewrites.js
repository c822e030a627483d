// A graph before and after each rewrite, side by side.
import { button, element, onKeys } from "./dom.js";
import { Footer } from "./footer.js";
import { GraphPanel } from "./graph.js";

export class Rewrites {
  constructor({ graphs, steps }) {
    this.steps = steps;
    this.graphs = [new GraphPanel(graphs), new GraphPanel(graphs)];
    this.viewports = this.graphs.map((graph) => graph.viewport);
    this.root = element("div", "mg mg-rewrites");
    this.root.addEventListener("mg-view", () => this.mark());
    const footer = new Footer(this);
    this.counter = element("span", "mg-run");
    this.sentence = element("p", "mg-sentence");
    this.sentence.role = "status";
    const side = (title, { frame }) => element("div", "mg-half", element("p", "mg-title", title), frame);
    this.root.append(
      element(
        "div",
        "mg-controls",
        button("‹ back", "Back (Left arrow)", () => this.goTo(this.step - 1)),
        button("next ›", "Next (Right arrow)", () => this.goTo(this.step + 1)),
        this.counter,
      ),
      element("div", "mg-halves", side("Before", this.graphs[0]), side("After", this.graphs[1])),
      element("div", "mg-words", this.sentence),
      footer.root,
    );
    this.root.role = "group";
    this.root.ariaLabel = "Rewrites of a graph. The left and right arrows step through them.";
    onKeys(this.root, {
      ...footer.keys,
      ArrowRight: () => this.goTo(this.step + 1),
      ArrowLeft: () => this.goTo(this.step - 1),
      Home: () => this.goTo(0),
      End: () => this.goTo(steps.length),
    });
    this.goTo(0);
    footer.describe();
    const shares = this.viewports.map(({ width }) => `minmax(0, ${Math.max(300, Math.min(width, 700))}fr)`);
    this.root.querySelector(".mg-halves").style.gridTemplateColumns = shares.join(" ");
  }

  goTo(step) {
    const last = this.steps.length - 1;
    this.root.dataset.step = this.step = Math.max(0, Math.min(last, step));
    const { before, after, rule, sentence } = this.steps[this.step];
    this.graphs[0].show({ diagram: before });
    this.graphs[1].show({ diagram: after });
    this.counter.textContent = rule ? `rewrite ${this.step} of ${last}: ${rule}` : "all rewrites";
    this.sentence.innerHTML = sentence;
    this.mark();
  }

  mark() {
    for (const node of this.root.querySelectorAll(".node")) {
      node.classList.toggle("differs", this.steps[this.step].ops.includes(node.dataset.op));
    }
    for (const viewport of this.viewports) viewport.follow();
  }
}
