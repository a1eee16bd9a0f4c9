// Addresses of the API and of the page's own routes.

/**
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query = {}) {
  const parameters = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) {
      if (value != null && value !== "") parameters.append(name, String(value));
    }
  }
  return parameters.size > 0 ? `${path}?${parameters}` : path;
}

/**
 * @param {string} path
 * @param {Query} [query]
 */
export function route(path, query) {
  return withQuery(`#/${path}`, query);
}

export function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/**
 * The current route with some parameters changed.
 * @param {Query} changes
 */
export function amendedRoute(changes) {
  const { path, query } = currentRoute();
  return route(path, { ...query, ...changes });
}
