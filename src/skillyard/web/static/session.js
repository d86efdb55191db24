// A session's pages lie below a random path. The browser's storage, which unlike cookies belongs to
// one port, tells every tab the newest such path.
const BASE = "skillyard.base";
const OWNER = "skillyard.owner";
const WANTED = "skillyard.wanted";

let base = document.body.dataset.base ?? "";

export const withoutBase = (address) => address.replace(/^\/s\/[^/?#]*/, "") || "/";
export const here = () => withoutBase(location.pathname) + location.search;
export const withBase = (address) => base + address;

/** False if the browser is being sent on to the page that it wanted before it signed in. */
export function startSession() {
  if (base) {
    localStorage.setItem(BASE, base);
    localStorage.setItem(OWNER, document.body.dataset.owner);
  }
  const wanted = sessionStorage.getItem(WANTED);
  sessionStorage.removeItem(WANTED);
  if (!base || !wanted || here() !== "/" || wanted === "/") return true;
  location.replace(base + wanted);
  return false;
}

export function resumeSession() {
  if (location.pathname === "/sign-in") return;
  const known = localStorage.getItem(BASE);
  if (known && !location.pathname.startsWith(`${known}/`)) {
    location.replace(known + here() + location.hash);
  } else {
    localStorage.removeItem(BASE);
    sessionStorage.setItem(WANTED, here());
  }
}

/** Resolves to the response, or rejects with a cause for people to read. */
export async function ask(address, fields) {
  const options = fields ? { method: "POST", body: new URLSearchParams(fields) } : {};
  const response = await fetch(base + address, options).catch(() => {
    throw new Error("The console does not answer. Is it still running?");
  });
  if (response.status !== 401) return response;
  const newest = localStorage.getItem(BASE);
  if (!newest || newest === base) throw new Error("You are signed out. Sign in again in another tab, then come back.");
  if (localStorage.getItem(OWNER) !== document.body.dataset.owner) {
    throw new Error("Someone else has signed in on this browser. Sign in as yourself in another tab, then come back.");
  }
  base = newest;
  return ask(address, fields);
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
