// Who is signed in. The token lasts as long as the tab.

// Several servers may share an origin, each under its own prefix.
const STORAGE_KEY = `keyproof-token:${location.pathname}`;
const ROLES = ["reporter", "author", "admin"];

/** @type {Api.Token | null} */
let user = null;

/** Fires `end` on signing out, with the reason as its detail. */
export const session = new EventTarget();

export function storedToken() {
  return sessionStorage.getItem(STORAGE_KEY);
}

export function currentUser() {
  return user;
}

/**
 * @param {string} token
 * @param {Api.Token} owner
 */
export function startSession(token, owner) {
  sessionStorage.setItem(STORAGE_KEY, token);
  user = owner;
}

export function endSession(reason = "") {
  sessionStorage.removeItem(STORAGE_KEY);
  user = null;
  session.dispatchEvent(new CustomEvent("end", { detail: reason }));
}

/** @param {Api.Role} role The least role that will do */
export function hasRole(role) {
  return user !== null && ROLES.indexOf(user.role) >= ROLES.indexOf(role);
}
