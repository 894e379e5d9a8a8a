// What the controls have chosen. It is kept in the page's address, so a reload or a bookmark brings it back.

/** Its keys are also those that the server reads. `hide` and `var` may come several times. */
export const view = new URLSearchParams(location.search);

export const chosen = (key) => view.get(key) ?? "";

let saving;

/** Each value is text, or a list of it. An empty one is left out. */
export function choose(changes) {
  for (const [key, values] of Object.entries(changes)) {
    view.delete(key);
    for (const value of [values].flat()) if (value !== "") view.append(key, value);
  }
  // Browsers allow only so many changes of address a second.
  saving ??= setTimeout(() => {
    saving = undefined;
    history.replaceState(null, "", `?${view}`);
  }, 120);
}

export function address(path, extra) {
  const query = new URLSearchParams(view);
  for (const [key, value] of Object.entries(extra)) query.set(key, value);
  return `${path}?${query}`;
}

export async function request(url, signal) {
  const response = await fetch(url, { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server has stopped.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
