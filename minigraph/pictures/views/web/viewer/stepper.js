// One picture or two under one set of controls: by op, by change of state, by run, or playing.
import { button, element, onKeys } from "./dom.js";
import { Footer } from "./footer.js";
import { Drawing, Recording } from "./sides.js";

const PLAY_INTERVAL = 900;
const STRIDES = { op: "by op", change: "by state change", run: "by run" };
const STRIDES_IN_SOURCE = { op: "by line", change: "by write" };

// Buttons that choose which side of a comparison a narrow screen shows.
function makeTabs(sides, pictures) {
  const choose = (chosen) =>
    sides.forEach((side, at) => (tabs[at].ariaPressed = side.root.classList.toggle("mg-chosen", at === chosen)));
  const tabs = pictures.map(({ title }, at) => button(title, title, () => choose(at)));
  choose(0);
  return element("div", "mg-tabs", ...tabs);
}

export class Stepper {
  constructor(pictures, onStep = () => {}) {
    this.root = element("div", "mg");
    const report = () => onStep((this.root.dataset.step = this.recordings[0].step));
    const sides = pictures.map((data) => (data.kind === "drawing" ? new Drawing(data) : new Recording(data, report)));
    this.recordings = sides.filter((side) => side instanceof Recording);
    const [left, right] = this.recordings.map((recording) => recording.stage);
    if (right) left.standBeside(right);
    right?.standBeside(left);
    this.graphs = sides.map((side) => side.graph);
    this.viewports = sides.flatMap((side) => side.viewports);
    this.notes = pictures.map((data) => data.note ?? "");
    this.footer = new Footer(this);
    this.isSource = this.root.classList.toggle("mg-source", Boolean(pictures[0].isSource));
    const moves = this.recordings.length > 0;
    this.root.classList.add(moves ? "mg-stepper" : "mg-drawing", sides.length > 1 ? "mg-comparison" : "mg-single");
    const halves = element("div", "mg-halves", ...sides.map((side) => side.root));
    const tabs = sides.length > 1 ? makeTabs(sides, pictures) : "";
    this.root.append(tabs, moves ? this.makeControls(sides.length) : "", halves, this.footer.root);
    if (sides.length === 1) this.root.dataset.recording = pictures[0].identity ?? "";
    this.root.addEventListener("mg-go-to", ({ detail }) => this.goTo(detail));
    this.root.role = "group";
    this.root.ariaLabel = moves
      ? "A recording. The left and right arrows step through it."
      : "A graph. The up and down arrows visit its ops.";
    onKeys(this.root, { ...this.footer.keys, ...(moves && this.keys) });
    for (const recording of this.recordings) recording.goTo(recording.data.opening);
    this.footer.showEveryNode(pictures.some((data) => data.everyNode));
  }

  get keys() {
    return {
      ArrowRight: () => this.move(1),
      ArrowLeft: () => this.move(-1),
      "Shift+ArrowRight": () => this.move(1, "change"),
      "Shift+ArrowLeft": () => this.move(-1, "change"),
      PageDown: () => this.move(1, "run"),
      PageUp: () => this.move(-1, "run"),
      Home: () => this.goTo(0),
      End: () => this.goTo(Infinity),
      " ": () => this.togglePlay(),
    };
  }

  makeControls(sides) {
    const options = Object.entries(this.isSource ? STRIDES_IN_SOURCE : STRIDES).map(([stride, words]) => new Option(words, stride));
    this.stride = element("select", "mg-stride", ...options);
    this.stride.ariaLabel = "How far one move goes";
    this.playButton = button("play", "Play or pause (Space)", () => this.togglePlay());
    const controls = element(
      "div",
      "mg-controls",
      button("|‹", "First step (Home)", this.keys.Home),
      button("‹ back", "Back (Left arrow)", this.keys.ArrowLeft),
      this.playButton,
      button("next ›", "Next (Right arrow)", this.keys.ArrowRight),
      button("›|", "Last step (End)", this.keys.End),
      this.stride,
    );
    // Two recordings differ in length, so each has a slider of its own, beside its title.
    for (const { heading, position } of this.recordings) (sides > 1 ? heading : controls).append(position);
    if (sides > 1) controls.append(this.footer.tools);
    return controls;
  }

  goTo(step) {
    for (const recording of this.recordings) recording.goTo(step);
  }

  move(direction, stride = this.stride.value) {
    for (const recording of this.recordings) recording.move(direction, stride);
  }

  togglePlay() {
    if (this.timer) return this.pause();
    const hasEnded = () => this.recordings.every((recording) => recording.hasEnded);
    if (hasEnded()) this.goTo(0);
    this.playButton.textContent = "pause";
    this.timer = setInterval(() => {
      this.move(1);
      if (hasEnded() || !this.root.isConnected) this.pause();
    }, PLAY_INTERVAL);
  }

  pause() {
    this.timer = clearInterval(this.timer);
    this.playButton.textContent = "play";
  }
}
