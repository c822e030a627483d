// The site's JupyterLab plugin. It brings corrections to notebooks that the browser has stored.
import { hasWork, merge, withOriginals } from "./merge.js";

const BACKUPS = "earlier versions";
const RELOAD = "minigraph:save-and-reload";
const PHONE_WIDTH = 760;
const MINUTES_BETWEEN_CHECKS = 5;

export function makePlugin(Widget) {
  return {
    id: "minigraph:site",
    autoStart: true,
    activate(app) {
      navigator.storage?.persist?.(); // otherwise the browser may delete stored work
      closeFileListOnPhone(app);
      watchForNewSite(app);
      const seen = new WeakSet(); // one notebook can have several views
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew(panel, context) {
          if (seen.has(context)) return;
          seen.add(context);
          bringUpToDate(context, app.serviceManager.contents, banner(Widget, panel));
        },
      });
    },
  };
}

/** Update a notebook that was only looked at, and offer the update for one that was worked in. */
async function bringUpToDate(context, contents, show) {
  await context.ready;
  const { name = context.path, version } = context.model.getMetadata("minigraph") ?? {};
  const versions = await fetchJson("./versions.json");
  if (!Object.hasOwn(versions, name) || versions[name] === version) return;
  if (context.path.startsWith(`${BACKUPS}/`)) {
    show("This is an earlier version, kept as a backup. The checks follow the newest version.");
    return;
  }
  const published = await fetchJson(`./notebooks/${encodeURIComponent(name)}`);
  const firstCopy = version ? undefined : await copyAsFirstOpened(context.path, contents);
  const current = () => withOriginals(context.model.toJSON(), published, firstCopy);
  const update = () => {
    context.model.fromJSON(merge(current(), published));
    context.model.sharedModel.clearUndoHistory();
    return context.save();
  };
  if (!hasWork(current())) {
    await update();
    return;
  }
  const offer = (text) => show(text, "Update and keep my answers", accept);
  const accept = async () => {
    show("Updating…");
    try {
      const backup = await saveBackup(context, contents);
      await update();
      const text = `Updated. Choose Run ▸ Run All Cells to check your answers again.
        Your notebook as it was before is in “${backup}”.`;
      show(text, "Close", () => show(""));
    } catch (error) {
      offer(`The update failed: ${error.message}`);
    }
  };
  offer("There is a newer version of this notebook, and the checks already follow it.");
}

/**
 * Return the notebook as it was published, for a site of version 0.1.0, or undefined.
 *
 * Those notebooks do not record their published text. But JupyterLite makes a checkpoint when a
 * notebook is first opened, and keeps it until the student has saved five times by hand.
 */
async function copyAsFirstOpened(path, contents) {
  const checkpoints = await (await contents.defaultDrive.checkpoints).getItem(path);
  const copies = [...(checkpoints ?? []), await contents.get(path, { content: true })];
  // A published source is a list of lines. JupyterLab saves it as one string.
  return copies.find((copy) => Array.isArray(copy?.content?.cells?.[0]?.source))?.content;
}

/** Save the whole notebook under a new name, and return its path. */
async function saveBackup(context, contents) {
  const exists = (path) => contents.get(path, { content: false }).then(Boolean, () => false);
  if (!(await exists(BACKUPS))) {
    await contents.rename((await contents.newUntitled({ type: "directory" })).path, BACKUPS);
  }
  const stem = context.path.split("/").pop().replace(/\.ipynb$/, "");
  for (let number = 1; ; number++) {
    const path = `${BACKUPS}/${stem} (${number}).ipynb`;
    if (await exists(path)) continue;
    const content = context.model.toJSON();
    await contents.save(path, { type: "notebook", format: "json", content });
    return path;
  }
}

/** Return a function that shows a text and a button above the notebook. An empty text hides it. */
function banner(Widget, panel) {
  const widget = new Widget();
  const row = widget.node.appendChild(document.createElement("div"));
  row.setAttribute("role", "status");
  row.style.cssText = `display: flex; flex-wrap: wrap; align-items: center; gap: 6px 12px;
    padding: 8px 12px; border-left: 6px solid var(--jp-warn-color1);
    background: var(--jp-layout-color2); color: var(--jp-ui-font-color0);
    font-size: var(--jp-ui-font-size1)`;
  // The layout gives the banner only its minimum height, which changes when the text wraps.
  new ResizeObserver(() => {
    widget.node.style.minHeight = `${row.offsetHeight}px`;
    panel.contentHeader.fit();
  }).observe(row);

  return (text, label, onClick) => {
    row.replaceChildren(text);
    if (label) {
      const button = Object.assign(document.createElement("button"), {
        textContent: label,
        className: "jp-mod-styled jp-mod-accept",
        onclick: onClick,
      });
      row.append(button);
    }
    if (text) panel.contentHeader.addWidget(widget);
    else widget.parent = null;
  };
}

/** Tell a student whose tab has stayed open that the site was published again. */
function watchForNewSite(app) {
  app.commands.addCommand(RELOAD, {
    execute: () => app.commands.execute("docmanager:save-all").then(() => location.reload()),
  });
  let told = false;
  const check = async () => {
    const address = `${app.serviceManager.serverSettings.baseUrl}jupyter-lite.json?${Date.now()}`;
    const config = await fetchJson(address, { cache: "no-store" }).catch(() => null); // if offline
    const extensions = config?.["jupyter-config-data"].federated_extensions ?? [];
    const ours = extensions.find(({ name }) => name === "minigraph");
    if (told || !ours || import.meta.url.endsWith(ours.load.replace("entry", "plugin"))) return;
    told = true;
    app.commands.execute("apputils:notify", {
      message: "The course has been updated. Reload this page to get the new version.",
      type: "warning",
      options: { autoClose: false, actions: [{ label: "Save and reload", commandId: RELOAD }] },
    });
  };
  addEventListener("focus", check);
  setInterval(check, MINUTES_BETWEEN_CHECKS * 60_000);
}

function closeFileListOnPhone({ commands, restored, shell }) {
  if (innerWidth > PHONE_WIDTH) return;
  const close = () => shell.collapseLeft();
  restored.then(close);
  if (!new URLSearchParams(location.search).has("path")) return;
  // JupyterLite opens the list again, once, to show the notebook that the address names.
  commands.commandExecuted.connect(function afterCommand(_, { id, result }) {
    if (id !== "docmanager:show-in-file-browser") return;
    commands.commandExecuted.disconnect(afterCommand);
    result.finally(close);
  });
}

async function fetchJson(address, options) {
  return (await fetch(new URL(address, import.meta.url), options)).json();
}
