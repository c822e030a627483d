// Making elements. Text goes in as text; only markup that Python has escaped goes in as HTML.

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
    // To JupyterLab almost every key is a command: R would turn the cell raw.
    event.stopPropagation();
    const { key, shiftKey } = event;
    const action = actions[key.length === 1 ? key.toLowerCase() : shiftKey ? `Shift+${key}` : key];
    if (!action || belongsToControl(event)) return;
    event.preventDefault();
    action();
  });
  // A control that was clicked would keep the focus, and take the next Space for itself.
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
