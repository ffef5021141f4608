// The address: "#/PATH?QUERY". It is never sent to the server, so a ticket in it reaches no log.

/** @typedef {{path: string, query: URLSearchParams}} Route */
/** @typedef {{title: string, view: HTMLElement, focus?: HTMLElement}} Page */

/** @returns {Route} */
export function currentRoute() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(query.join("?")) };
}

/** Changes the address without showing the page anew. @param {URLSearchParams} query */
export function replaceQuery(query) {
  const text = query.toString();
  history.replaceState(null, "", `#${currentRoute().path}${text && `?${text}`}`);
}
