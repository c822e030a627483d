// The graph panel: its views, opening and closing scopes, and finding or choosing an op.
import { element, fromMarkup } from "./dom.js";
import { Viewport } from "./viewport.js";

const [AS_WRITTEN, EVERY_NODE] = [0, 1];

function opsOf(view, node) {
  return Object.hasOwn(view.ops, node) ? view.ops[node] : [node];
}

// Lists a view's nodes, whether or not the view is on the page.
function nodesOf(view) {
  view.nodes ??= [...fromMarkup("", view.svg).querySelectorAll(".node")].map((node) => ({
    name: node.dataset.op,
    scope: node.dataset.scope,
    label: node.querySelector(".label").textContent,
    ops: opsOf(view, node.dataset.op),
  }));
  return view.nodes;
}

export class GraphPanel {
  // `graphs` holds each graph's views: as written, with every node, and with one scope toggled.
  constructor(graphs) {
    Object.assign(this, { graphs, diagram: 0, everyNode: false, scope: null, words: "" });
    this.frame = element("div", "mg-frame mg-graph");
    const subjects = [".node:focus", ".node.sought", ".node:has(.firing, .failed, .blocked)", ".node.differs", ".node"];
    this.viewport = new Viewport(this.frame, subjects);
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
    this.markMatches();
    this.announce("view");
    this.viewport.follow();
  }

  viewOf(scope) {
    return this.graphs[this.diagram].find((view) => view.scope === scope);
  }

  // Opens or closes a scope, and returns whether that was possible. Only one scope is open at a time,
  // together with the scopes around it.
  toggle(scope) {
    const target = this.viewOf(scope);
    if (!target || this.everyNode) return false;
    let current = this.viewOf(this.scope);
    while (current && current !== target) current = this.viewOf(current.within);
    this.show({ scope: current ? target.within : scope });
    this.focus(this.parts().find((part) => part.dataset.scope === scope));
    return true;
  }

  // Returns each node that matches the words, with the settings of `show` that make it visible.
  // An op inside a closed scope is found in the view that opens that scope.
  find(words, everyNode) {
    this.words = words.toLowerCase();
    this.markMatches();
    const [asWritten, withEveryNode, ...toggled] = this.graphs[this.diagram];
    const inEveryNode = nodesOf(withEveryNode).filter((node) => this.matches(node.label, ...node.ops));
    const hitOf = ({ name }, settings) => ({ graph: this, name, settings });
    if (everyNode) return inEveryNode.map((node) => hitOf(node, { everyNode }));

    const [hits, visibleOps, opsInScopes] = [new Map(), new Set(), new Set()];
    for (const view of [this.viewOf(this.scope) ?? asWritten, asWritten, ...toggled]) {
      for (const node of nodesOf(view)) {
        for (const op of node.ops) (node.scope ? opsInScopes : visibleOps).add(op);
        const key = node.scope ? `scope ${node.scope}` : node.name;
        if (!hits.has(key) && this.matches(node.label, ...(node.scope ? [] : node.ops))) {
          hits.set(key, hitOf(node, { everyNode, scope: view.scope ?? null }));
        }
      }
    }
    // Some scopes have no view that opens them, and some ops are only in the "every node" view.
    const others = inEveryNode.filter(({ name }) => !hits.size || (opsInScopes.has(name) && !visibleOps.has(name)));
    return [...hits.values(), ...others.map((node) => hitOf(node, { everyNode: true }))];
  }

  matches(...texts) {
    return Boolean(this.words) && texts.some((text) => text.toLowerCase().includes(this.words));
  }

  markMatches() {
    for (const node of this.frame.querySelectorAll(".node")) {
      node.classList.toggle("found", this.matches(node.querySelector(".label").textContent, ...this.opsOf(node.dataset.op)));
    }
  }

  // Keeps this node in view, until the next call.
  seek(name) {
    for (const node of this.frame.querySelectorAll(".node")) node.classList.toggle("sought", node.dataset.op === name);
    if (name) this.viewport.follow();
  }

  opsOf(node) {
    return opsOf(this.view, node);
  }

  // The ops of the nodes that opening a scope has added to the picture.
  revealedOps() {
    const key = ({ name, scope }) => `${name} ${scope}`;
    const atFirst = new Set(nodesOf(this.graphs[this.diagram][AS_WRITTEN]).map(key));
    return nodesOf(this.view).filter((node) => !atFirst.has(key(node))).flatMap((node) => node.ops);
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
