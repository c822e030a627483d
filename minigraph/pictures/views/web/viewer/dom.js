// Creates elements. Only markup that Python has escaped is inserted as HTML.

export function element(name, className, ...children) {
  const made = document.createElement(name);
  made.className = className;
  made.append(...children);
  return made;
}

export function fromMarkup(className, markup) {
  const made = element("div", className);
  made.innerHTML = markup;
  return made;
}

export function button(face, description, action) {
  const made = element("button", "mg-button", face);
  made.type = "button";
  made.title = made.ariaLabel = description;
  made.addEventListener("click", action);
  return made;
}

// `actions` maps a key, such as "e", "Home" or "Shift+ArrowLeft", to what it does.
export function onKeys(root, actions) {
  root.tabIndex = 0;
  root.addEventListener("keydown", (event) => {
    if (isForTheHost(event)) return;
    // JupyterLab treats most keys as commands. For example, R would make the cell a raw cell.
    event.stopPropagation();
    const { key, shiftKey } = event;
    const action = actions[key.length === 1 ? key.toLowerCase() : shiftKey ? `Shift+${key}` : key];
    if (!action || belongsToControl(event)) return;
    event.preventDefault();
    action();
  });
  // Take the focus back from a clicked control, so that Space does not press it again.
  root.addEventListener("click", ({ detail, target }) => {
    if (detail && target.closest("button, label")) setTimeout(() => root.focus({ preventScroll: true }));
  });
}

function isForTheHost({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  return ctrlKey || metaKey || altKey || key === "Tab" || key === "Escape" || (shiftKey && key === "Enter");
}

function belongsToControl({ key, target }) {
  if (target.matches("[type=search]")) return true;
  if (key === " " || key === "Enter") return target.matches("button, [type=checkbox]");
  return target.matches("select") && (key === "ArrowUp" || key === "ArrowDown");
}

export function toggleFullScreen(root) {
  if (document.fullscreenElement) document.exitFullscreen();
  else root.requestFullscreen();
}
