// Who is signed in. This decides only what is offered: the services enforce the roles.

/** @type {v1.ApiKey} */
export let caller = {};

/** @param {v1.ApiKey} key */
export function setCaller(key) {
  caller = key;
}

/** @param {v1.Role} role */
export function may(role) {
  return caller.roles?.includes(role) ?? false;
}
