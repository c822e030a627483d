// What a step looks like: the graph beside memory, the user's line, the sentence, the lanes.
import { element, fromMarkup } from "./dom.js";
import { markupAt, paint } from "./film.js";
import { GraphPanel } from "./graph.js";
import { MIN_SCALE, Viewport } from "./viewport.js";

const TALLEST = 760; // px; in VS Code the window is as tall as the whole notebook
const AROUND_PANELS = 160; // px of controls and words

export function slot(name, className, track) {
  const made = element(name, className);
  made.dataset.track = track;
  return made;
}

export class Stage {
  constructor(data) {
    Object.assign(this, { tracks: data.tracks, step: 0, row: [this] });
    this.graph = new GraphPanel(data.graphs);
    this.memory = viewportOn("mg-memory", data.memory, [".cell.written", ".cell.read", ".affected"]);
    this.lanes = data.lanes && viewportOn("mg-lanes", data.lanes, [".cursor"]);
    this.viewports = [this.graph.viewport, this.memory];
    const sentence = slot("p", "mg-sentence", "sentence");
    sentence.role = "status";
    sentence.ariaLive = "polite";
    // An invisible copy of the longest sentence keeps the height the same at every step.
    this.sentenceRoom = fromMarkup("mg-sentence-room", data.longestSentence);
    const words = element("div", "mg-words", slot("code", "mg-line", "line"), sentence, this.sentenceRoom);
    this.panels = element("div", "mg-board", this.graph.frame, this.memory.frame);
    this.root = element("div", "mg-stage", this.panels, words, this.lanes?.frame ?? "");
    this.root.addEventListener("mg-view", () => this.redraw());
    new ResizeObserver(() => requestAnimationFrame(() => this.arrange())).observe(this.root);
  }

  standBeside(other) {
    this.row.push(other);
    this.sentenceRoom.after(other.sentenceRoom.cloneNode(true));
  }

  show(step, root = this.root) {
    this.step = step;
    this.graph.show({ diagram: Number(markupAt(this.tracks.diagram, step)) });
    this.graph.seek(null);
    paint(root, this.tracks, step);
    for (const viewport of [...this.viewports, this.lanes]) viewport?.follow();
  }

  redraw() {
    paint(this.root, this.tracks, this.step);
    this.arrange();
  }

  // The panels share the room as their pictures do, so that their text is the same size.
  // Memory goes under the graph if that shows more. Stages that are side by side get the same layout.
  arrange() {
    const largest = (size) => Math.max(...this.row.map(size));
    const sizes = (side, least, most) =>
      [0, 1].map((panel) => Math.max(least, Math.min(most, largest((stage) => stage.viewports[panel][side]))));
    const [widths, heights, room] = [sizes("width", 200, 760), sizes("height", 60, 620), this.root.clientWidth];
    const lanes = largest((stage) => stage.lanes?.height ?? 0);
    const fittedInRow = room / (widths[0] + widths[1]);
    const fittedStacked = (Math.min(innerHeight, TALLEST) - AROUND_PANELS) / (heights[0] + heights[1] + lanes);
    const isStacked = room < 700 && fittedInRow < MIN_SCALE && (fittedStacked > fittedInRow || room < 480);
    const fitted = isStacked ? Math.min(room / Math.max(...widths), fittedStacked) : fittedInRow;
    const scale = Math.max(MIN_SCALE, Math.min(fitted, 1.15));
    // If both do not fit, prefer the graph: the bottom of the memory panel is often empty.
    const least = `min(${heights[0] * MIN_SCALE}px, 100% - ${Math.min(heights[1] * MIN_SCALE, 130)}px)`;
    this.panels.style.gridTemplate = isStacked
      ? `minmax(${least}, ${heights[0]}fr) minmax(0, ${heights[1]}fr) / 100%`
      : `100% / minmax(0, ${widths[0]}fr) minmax(0, ${widths[1]}fr)`;
    this.panels.classList.toggle("mg-stacked", isStacked);
    const height = isStacked ? heights[0] + heights[1] : Math.max(...heights, 130);
    this.panels.style.height = `${height * scale}px`;
    if (this.lanes) this.lanes.frame.style.height = `${Math.ceil(lanes * this.lanes.leastScale) + 1}px`;
  }
}

function viewportOn(className, markup, subjects) {
  const viewport = new Viewport(element("div", `mg-frame ${className}`), subjects);
  viewport.show(markup);
  return viewport;
}
