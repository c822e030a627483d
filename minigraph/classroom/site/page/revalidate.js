// This code is put at the start of JupyterLite's service worker. Pages and the files under files/
// keep their addresses between builds, so the browser must ask the host whether they have changed.
// Browsers never take a service worker from their cache, so this reaches earlier visitors too.
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const isFile = request.url.startsWith(`${self.registration.scope}files/`);
  if (request.method === "GET" && (request.mode === "navigate" || isFile)) {
    event.respondWith(fetch(request, { cache: "no-cache" }).catch(() => fetch(request)));
  }
});
