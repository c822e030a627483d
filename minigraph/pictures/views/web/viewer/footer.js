// Under the pictures: the legend, and the tools that act on every graph in the view.
import { button, element, fromMarkup, toggleFullScreen } from "./dom.js";

const ZOOM_STEP = 1.5;

export class Footer {
  // `owner.root` is the whole view, `owner.graphs` its graph panels, `owner.viewports` all panels.
  constructor(owner) {
    Object.assign(this, { owner, hits: [], hitNumber: 0, wantsEveryNode: false });
    this.checkbox = Object.assign(element("input", ""), { type: "checkbox" });
    this.checkbox.addEventListener("change", () => this.showEveryNode(this.checkbox.checked));
    this.search = Object.assign(element("input", "mg-find"), { type: "search", placeholder: "find an op" });
    this.search.ariaLabel = this.search.title = "Find an op (/)";
    this.search.addEventListener("input", () => this.find());
    this.search.addEventListener("keydown", ({ key }) => key === "Enter" && this.showHit(this.hitNumber + 1));
    this.legend = element("div", "mg-legend");
    this.note = element("p", "mg-note");
    this.note.ariaLive = "polite";
    this.tools = element(
      "div",
      "mg-tools",
      this.search,
      element("label", "mg-switch", this.checkbox, "every node"),
      button("−", "Zoom out (-)", this.keys["-"]),
      button("+", "Zoom in (+)", this.keys["+"]),
      button("fit", "Show the whole graph (0)", this.keys["0"]),
      button("⤢", "Full screen (F)", this.keys.f),
    );
    this.root = element("div", "mg-footer", this.tools, this.legend, this.note);
    owner.root.addEventListener("mg-view", () => this.describe());
    owner.root.addEventListener("mg-toggle", ({ detail }) => this.toggle(detail));
  }

  get keys() {
    const zoom = (factor) => () => this.owner.viewports.forEach((viewport) => viewport.zoom(factor));
    return {
      "+": zoom(ZOOM_STEP),
      "=": zoom(ZOOM_STEP),
      "-": zoom(1 / ZOOM_STEP),
      0: zoom(0),
      e: () => this.checkbox.click(),
      f: () => toggleFullScreen(this.owner.root),
      "/": () => this.search.focus(),
      ArrowDown: () => this.moveFocus(1),
      ArrowUp: () => this.moveFocus(-1),
      Enter: () => this.owner.root.querySelector(".mg-graph :focus")?.dispatchEvent(new MouseEvent("click", { bubbles: true })),
    };
  }

  showEveryNode(everyNode) {
    this.checkbox.checked = this.wantsEveryNode = everyNode;
    for (const graph of this.owner.graphs) graph.show({ everyNode });
    this.describe();
  }

  describe(remark = "") {
    const views = this.owner.graphs.map((graph) => graph.view);
    const entries = new Set(views.flatMap((view) => view.legend));
    this.legend.replaceChildren(fromMarkup("", [...entries].join("")));
    const notes = new Set([remark, ...(this.owner.notes ?? []), ...views.map((view) => view.note)]);
    this.note.textContent = [...notes].join(" ").trim();
  }

  toggle(scope) {
    const toggled = this.owner.graphs.filter((graph) => graph.toggle(scope));
    if (toggled.length || !this.owner.root.querySelector(`.node[data-scope="${CSS.escape(scope)}"]`)) return;
    this.describe(`${scope} cannot be opened here, because the graph is too large. Switch to every node, or name it in mg.draw's expand=.`);
  }

  find() {
    this.hits = this.owner.graphs.flatMap((graph) => graph.find(this.search.value.trim(), this.wantsEveryNode));
    this.showHit(0);
  }

  // Opens whatever hides one of the search's hits, and brings the hit into view.
  showHit(number) {
    // A game replaces its graph after each move.
    if (this.hits.some(({ graph }) => !this.owner.graphs.includes(graph))) return this.find();
    this.hitNumber = number % (this.hits.length || 1);
    const hit = this.hits[this.hitNumber];
    this.checkbox.checked = hit?.settings.everyNode ?? this.wantsEveryNode;
    for (const graph of this.owner.graphs) {
      graph.show(hit?.settings ?? { everyNode: this.wantsEveryNode });
      graph.seek(graph === hit?.graph ? hit.name : null);
    }
    if (hit) this.describe(`Found ${this.hitNumber + 1} of ${this.hits.length}.`);
    else this.describe(this.search.value.trim() ? "No op matches." : "");
  }

  moveFocus(by) {
    const parts = this.owner.graphs.flatMap((graph) => graph.parts().map((part) => ({ graph, part })));
    const from = parts.findIndex(({ part }) => part === document.activeElement);
    const next = parts.at(from < 0 ? Math.min(by, 0) : (from + by) % parts.length);
    next?.graph.focus(next.part);
  }
}
