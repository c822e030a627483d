// Under the pictures: the legend, and the tools that act on every graph in the view.
import { button, element, fromMarkup, toggleFullScreen } from "./dom.js";

const ZOOM_STEP = 1.5;

export class Footer {
  // `owner.root` is the whole view, `owner.graphs` its graph panels, `owner.viewports` all panels.
  constructor(owner) {
    this.owner = owner;
    this.checkbox = Object.assign(element("input", ""), { type: "checkbox" });
    this.checkbox.addEventListener("change", () => this.showEveryNode(this.checkbox.checked));
    this.search = Object.assign(element("input", "mg-find"), { type: "search", placeholder: "find an op" });
    this.search.ariaLabel = this.search.title = "Find an op (/)";
    this.search.addEventListener("input", () => this.find(0));
    this.search.addEventListener("keydown", ({ key }) => key === "Enter" && this.find(this.found + 1));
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
    this.root = element("div", "mg-footer", element("div", "mg-key", this.legend, this.note), this.tools);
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
    this.checkbox.checked = everyNode;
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
    this.describe(`This page has no room to open ${scope}. Switch to every node, or name it in mg.draw's expand=.`);
  }

  // Enter goes on to the next that was found.
  find(place) {
    const words = this.search.value.trim();
    const found = this.owner.graphs.flatMap((graph) => graph.find(words).map((node) => ({ graph, node })));
    this.found = place % (found.length || 1);
    found[this.found]?.graph.viewport.reveal(found[this.found].node);
    const missing = `No op here matches.${this.checkbox.checked ? "" : " Try with every node."}`;
    this.describe(!words ? "" : found.length ? `Found ${this.found + 1} of ${found.length}.` : missing);
  }

  moveFocus(by) {
    const parts = this.owner.graphs.flatMap((graph) => graph.parts().map((part) => ({ graph, part })));
    const from = parts.findIndex(({ part }) => part === document.activeElement);
    const next = parts.at(from < 0 ? Math.min(by, 0) : (from + by) % parts.length);
    next?.graph.focus(next.part);
  }
}
