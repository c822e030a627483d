// Registers plugin.js with JupyterLite, in the form that webpack's module federation expects.
// Writing that form by hand means that the plugin needs no build step.
(window._JUPYTERLAB ??= {}).minigraph = {
  init(sharedModules) {
    this.lumino = Object.values(sharedModules["@lumino/widgets"])[0];
  },
  async get() {
    const { Widget } = (await this.lumino.get())();
    const { makePlugin } = await import("./plugin.js");
    return () => makePlugin(Widget);
  },
};
