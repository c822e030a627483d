// Zooming and panning the SVG in a frame, by moving its viewBox.

// The smallest text is 13 px, and is never scaled below 11 px. In a notebook's narrow cell, that
// limit applies only to the labels, which are 15 px.
export const MIN_SCALE = 0.85;
const MIN_SCALE_IN_A_CELL = 0.735;
const MAX_SCALE = 3;
const MAX_FITTED_SCALE = 1.3; // except in full screen
const DRAG_THRESHOLD = 4;

export class Viewport {
  // `subjects` are CSS selectors. The first that matches an element is kept in view.
  constructor(frame, subjects) {
    Object.assign(this, { frame, subjects, pointers: new Map() });
    frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    frame.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.pointers.set(event.pointerId, event));
    frame.addEventListener("pointermove", (event) => this.onMove(event));
    for (const ending of ["pointerup", "pointercancel", "pointerleave"]) {
      frame.addEventListener(ending, (event) => this.pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.follow()).observe(frame);
  }

  show(markup) {
    this.frame.innerHTML = markup;
    this.svg = this.frame.firstChild;
    const { width, height } = this.svg.viewBox.baseVal;
    Object.assign(this, { width, height, x: 0, y: 0, chosenScale: null });
  }

  get fittedScale() {
    const fitted = Math.min(this.frame.clientWidth / this.width, this.frame.clientHeight / this.height);
    return Math.min(fitted, this.frame.closest(":fullscreen") ? MAX_SCALE : MAX_FITTED_SCALE);
  }

  get leastScale() {
    return this.frame.closest(":fullscreen, .mg-page") ? MIN_SCALE : MIN_SCALE_IN_A_CELL;
  }

  // A picture too big to read whole is shown in part, unless the user asks for all of it.
  get scale() {
    return Math.max(this.fittedScale, this.chosenScale ?? this.leastScale);
  }

  zoom(factor, around = this.middle()) {
    const before = this.pointAt(around);
    this.chosenScale = Math.min(MAX_SCALE, this.scale * factor);
    this.pan(0, 0);
    const after = this.pointAt(around);
    this.pan(before.x - after.x, before.y - after.y);
  }

  pan(dx, dy) {
    const { frame, scale } = this;
    if (!frame.clientWidth || !frame.clientHeight) return;
    const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale];
    const within = (start, spare) => (spare < 0 ? spare / 2 : Math.max(0, Math.min(spare, start)));
    this.x = within(this.x + dx, this.width - width);
    this.y = within(this.y + dy, Math.max(0, this.height - height));
    this.svg.setAttribute("viewBox", `${this.x} ${this.y} ${width} ${height}`);
    const beyond = { left: this.x, right: this.width - width - this.x, top: this.y, bottom: this.height - height - this.y };
    // The outer 8 px are only margin.
    frame.dataset.beyond = Object.keys(beyond).filter((side) => beyond[side] > 8).join(" ");
  }

  follow() {
    this.pan(0, 0);
    this.reveal(this.subjects.map((subject) => this.svg.querySelector(subject)).find(Boolean));
  }

  // Centres an element of the SVG, unless the element is already in view.
  reveal(part) {
    if (!part || !this.frame.dataset.beyond) return;
    const [seen, frame] = [part.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    const dx = seen.left < frame.left || seen.right > frame.right ? seen.x + seen.width / 2 - this.middle().clientX : 0;
    const dy = seen.top < frame.top || seen.bottom > frame.bottom ? seen.y + seen.height / 2 - this.middle().clientY : 0;
    this.pan(dx / this.scale, dy / this.scale);
  }

  middle() {
    const { x, y, width, height } = this.frame.getBoundingClientRect();
    return { clientX: x + width / 2, clientY: y + height / 2 };
  }

  pointAt({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  // A plain wheel scrolls the notebook. With Ctrl, which a touchpad's pinch also sends, it zooms.
  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, event);
  }

  // One pointer drags the picture. Two pointers zoom it.
  onMove(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before || distance(before, event) < DRAG_THRESHOLD) return;
    // Capture the pointer, so that releasing it over an op does not click the op.
    this.frame.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) this.zoom(distance(other, event) / distance(other, before), other);
    else this.pan((before.clientX - event.clientX) / this.scale, (before.clientY - event.clientY) / this.scale);
  }
}

function distance(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
