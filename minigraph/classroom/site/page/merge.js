// A three-way merge of a student's notebook into a newer published version.
//
// The "original" of a cell is its source as it was published, which versions.py records in the
// cell's metadata. A cell that the student added has no original. The merge gives the new version,
// with every cell that the student added or edited. Notebooks here are parsed JSON.

const CHOICES = "application/vnd.minigraph.choices+json";
const NEW_STARTER = "*The cell below holds your answer. In the new version, it starts as:*";
const KEPT_CELL = "*The cell below is from your old copy. The new version changed or removed it.*";

/**
 * Return `{ notebook, cells, isCertain }`, where each of `cells` is `{ cell, source, original }`.
 *
 * A notebook from a site of version 0.1.0 records no originals. They are then taken from
 * `firstCopy`, the notebook as it was first opened. Without that they are guessed.
 */
export function withOriginals(notebook, published, firstCopy) {
  const originalOf = (cell) => {
    if (notebook.metadata.minigraph) {
      const record = cell.metadata.minigraph;
      // A pasted copy of a cell has the same metadata, but a new id.
      return record && record.id === cell.id ? record.source : undefined;
    }
    const first = firstCopy?.cells.find(({ id }) => id === cell.id);
    return first ? sourceOf(first) : guessOriginal(cell, published);
  };
  const cells = notebook.cells.map((cell) => {
    return { cell, source: sourceOf(cell), original: originalOf(cell) };
  });
  return { notebook, cells, isCertain: Boolean(notebook.metadata.minigraph || firstCopy) };
}

/** Return whether the student may have edited, added or chosen anything. */
export function hasWork({ cells, isCertain }) {
  const hasChoice = ({ cell }) => cell.outputs?.some((output) => output.data?.[CHOICES]);
  const isEdited = ({ source, original }) => source !== (original ?? "");
  return !isCertain || cells.some((old) => isEdited(old) || hasChoice(old));
}

/** Return the published notebook with the student's work in it. `mine` is from withOriginals. */
export function merge(mine, published) {
  const matches = matchCells(mine.cells, published.cells);
  const matched = new Set(matches.values());
  // One group of cells for each published cell, after one group for what comes before them all.
  const groups = [[], ...published.cells.map((cell) => [cell])];
  let place = -1; // the published cell that the walk through the student's cells has reached
  for (const old of mine.cells) {
    if (matches.has(old)) {
      place = matches.get(old);
      groups[place + 1].splice(0, 1, ...carriedOver(old, published.cells[place]));
    } else if (old.original === undefined) {
      groups[place + 1].push(asOwn(old.cell));
    } else {
      // An edited cell goes before its replacement, so that the corrected code runs last.
      if (old.source !== old.original) {
        groups[place + 1].push(asOwn(note(KEPT_CELL)), asOwn(old.cell));
      }
      const next = published.cells[place + 1];
      if (next?.cell_type === old.cell.cell_type && !matched.has(place + 1)) place++;
    }
  }
  const metadata = { ...mine.notebook.metadata, minigraph: published.metadata.minigraph };
  return { ...published, metadata, cells: groups.flat() };
}

/** Return a map from the student's cells to the index of the same cell in the new version. */
function matchCells(oldCells, newCells) {
  const matches = new Map();
  const unmatched = () => oldCells.filter((old) => !matches.has(old));
  const free = new Set(newCells.keys());
  const match = (old, index) => {
    matches.set(old, index);
    free.delete(index);
  };
  // An answer is found by its exercise's name, because its starter may have changed.
  for (const [index, cell] of newCells.entries()) {
    const { exercise } = cell.metadata.minigraph;
    if (!exercise) continue;
    const code = unmatched().filter((old) => old.cell.cell_type === "code");
    const answer =
      code.find((old) => defines(old.original ?? "", exercise)) ??
      code.findLast((old) => defines(old.source, exercise));
    if (answer) match(answer, index);
  }
  // Any other cell is found by its original. Of several equal cells, the next one is taken.
  let previous = -1;
  for (const old of oldCells) {
    if (!matches.has(old)) {
      const equal = [...free].filter((index) => sourceOf(newCells[index]) === old.original);
      if (equal.length) match(old, equal.find((index) => index > previous) ?? equal[0]);
    }
    previous = matches.get(old) ?? previous;
  }
  return matches;
}

/** Return the cells that take the place of a published cell that the student also has. */
function carriedOver(old, cell) {
  const source = sourceOf(cell);
  const isEdited = old.source !== old.original;
  // An old verdict may not hold for the new checks.
  const isVerdict = /\bmg\.(check|progress)\(/.test(source);
  if (!isEdited && (isVerdict || old.source !== source)) return [cell];
  const kept = { ...old.cell, id: cell.id, metadata: { ...old.cell.metadata, ...cell.metadata } };
  if (source === old.original || source === old.source) return [kept];
  return [note(`${NEW_STARTER}\n\n\`\`\`\`python\n${source}\n\`\`\`\``), kept];
}

/** Guess on the safe side: code that the new version lacks counts as edited, and so is kept. */
function guessOriginal(cell, published) {
  if (cell.id?.length === 36) return undefined; // JupyterLab gives a new cell a UUID
  const source = sourceOf(cell);
  const isPublished = published.cells.some((each) => sourceOf(each) === source);
  return isPublished || cell.cell_type === "markdown" ? source : "";
}

/** Return the cell as one that the student added. It gets a new id, as its own may be in use. */
function asOwn(cell) {
  const { minigraph, ...metadata } = cell.metadata;
  return { ...cell, id: newId(), metadata };
}

/** Return a Markdown cell that counts as published, so that the next update removes it. */
function note(source) {
  const id = newId();
  return { id, cell_type: "markdown", source, metadata: { minigraph: { id, source } } };
}

function newId() {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
}

function defines(source, name) {
  return new RegExp(`^((def|class) +${name}\\b|${name} *(:[^=\\n]+)?=(?!=))`, "m").test(source);
}

function sourceOf(cell) {
  return [cell.source].flat().join("");
}
