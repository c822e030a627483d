// The graph panel: its views, opening and closing scopes, and finding or choosing an op.
import { element } from "./dom.js";
import { Viewport } from "./viewport.js";

const [AS_WRITTEN, EVERY_NODE] = [0, 1];

export class GraphPanel {
  // `graphs` holds each graph's views: as written, with every node, and with one scope toggled.
  constructor(graphs) {
    Object.assign(this, { graphs, diagram: 0, everyNode: false, scope: null });
    this.frame = element("div", "mg-frame mg-graph");
    this.viewport = new Viewport(this.frame, [".node:focus", ".node:has(.firing, .failed, .blocked)", ".node.differs", ".node"]);
    this.frame.addEventListener("click", ({ target }) => {
      const { scope, op } = target.closest(".node, [data-scope]")?.dataset ?? {};
      if (scope) this.announce("toggle", scope);
      else if (op) this.announce("choose", op);
    });
    this.show({});
  }

  // The events are "mg-toggle", "mg-choose", and "mg-view" when the picture has been replaced.
  announce(name, detail) {
    this.frame.dispatchEvent(new CustomEvent(`mg-${name}`, { detail, bubbles: true }));
  }

  // `changes` may set `diagram`, `everyNode` and `scope`.
  show(changes) {
    Object.assign(this, changes);
    const views = this.graphs[this.diagram];
    const view = this.everyNode ? views[EVERY_NODE] : (this.viewOf(this.scope) ?? views[AS_WRITTEN]);
    if (view === this.view) return;
    if (this.focused()) this.frame.closest(".mg").focus({ preventScroll: true });
    this.view = view;
    this.viewport.show(view.svg);
    for (const part of this.frame.querySelectorAll("[data-scope]")) {
      part.classList.toggle("toggles", !this.everyNode && Boolean(this.viewOf(part.dataset.scope)));
    }
    this.announce("view");
    this.viewport.follow();
  }

  viewOf(scope) {
    return this.graphs[this.diagram].find((view) => view.scope === scope);
  }

  // One scope at a time is toggled, with those around it. Says whether there was such a view.
  toggle(scope) {
    const target = this.viewOf(scope);
    if (!target || this.everyNode) return false;
    let current = this.viewOf(this.scope);
    while (current && current !== target) current = this.viewOf(current.within);
    this.show({ scope: current ? target.within : scope });
    this.focus(this.parts().find((part) => part.dataset.scope === scope));
    return true;
  }

  // Marks each node with these words in its label, or in the name of an op that it stands for.
  find(words) {
    const has = (text) => words && text.toLowerCase().includes(words.toLowerCase());
    return [...this.frame.querySelectorAll(".node")].filter((node) => {
      const names = [node.querySelector(".label").textContent, ...this.opsOf(node.dataset.op)];
      return node.classList.toggle("found", names.some(has));
    });
  }

  opsOf(node) {
    return Object.hasOwn(this.view.ops, node) ? this.view.ops[node] : [node];
  }

  parts() {
    return [...this.frame.querySelectorAll(".node, .toggles")];
  }

  focused() {
    return this.frame.querySelector(":focus");
  }

  focus(part) {
    if (!part) return;
    part.tabIndex = -1;
    part.focus({ preventScroll: true });
    this.viewport.reveal(part);
  }
}
