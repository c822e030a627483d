// Fills a picture's slots from their tracks. A track lists [step, markup] at each change.

const painted = new WeakMap();

export function markupAt(track = [], step) {
  let [low, high] = [0, track.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (track[middle][0] <= step) low = middle + 1;
    else high = middle;
  }
  return low ? track[low - 1][1] : "";
}

export function paint(root, tracks, step) {
  for (const slot of root.querySelectorAll("[data-track]")) {
    const markup = markupAt(tracks[slot.dataset.track], step);
    if (markup !== (painted.get(slot) ?? "")) {
      slot.innerHTML = markup;
      painted.set(slot, markup);
    }
  }
}
