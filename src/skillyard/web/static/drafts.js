// Unsaved text, in the browser's storage. Each tab has a draft of its own, which comes back after a
// reload. Those of closed tabs, and text that was set aside, are listed until they are discarded.
import { element } from "./forms.js";
import { here, withBase } from "./session.js";
import { inLocalTime } from "./times.js";

const PREFIX = `skillyard.draft.${document.body.dataset.owner}.`;

const newKey = () => PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
const read = (key) => JSON.parse(localStorage.getItem(key));
const storedKeys = (storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX));

/** After a move, the address says where the item `was`. The drafts of all its files come along. */
export function followMove() {
  const query = new URLSearchParams(location.search);
  const was = query.get("was");
  if (!was) return;
  const moved = (address) => {
    const url = new URL(address, location.origin);
    if (url.searchParams.get("place") !== was) return address;
    url.searchParams.set("place", query.get("place"));
    return url.pathname + url.search;
  };
  for (const key of storedKeys(localStorage)) {
    localStorage.setItem(key, JSON.stringify({ ...read(key), address: moved(read(key).address) }));
  }
  for (const inTab of storedKeys(sessionStorage)) {
    const key = sessionStorage.getItem(inTab);
    sessionStorage.removeItem(inTab);
    if (read(key)) sessionStorage.setItem(PREFIX + moved(inTab.slice(PREFIX.length)), key);
  }
  query.delete("was");
  history.replaceState(null, "", `?${query}`);
}

export function keepDraft(title) {
  const address = here();
  const inTab = PREFIX + address;
  const beforeReload = sessionStorage.getItem(inTab);
  let key = newKey();
  let current = null;
  let isStored = true;
  let restore;

  function set(draft) {
    current = draft;
    try {
      if (draft) localStorage.setItem(key, JSON.stringify({ ...draft, title, address, time: Date.now() }));
      else localStorage.removeItem(key);
      sessionStorage.setItem(inTab, key);
      isStored = true;
    } catch {
      isStored = false;
    }
  }

  /** False if there is no room for the text, and the user would rather not lose it. */
  function setAside() {
    set(current);
    if (!isStored && !confirm("The browser has no room to keep your text. Drop it?")) return false;
    [key, current] = [newKey(), null];
    list();
    return true;
  }

  function take(other) {
    const draft = read(other);
    if (draft && setAside()) {
      localStorage.removeItem(other);
      restore(draft);
    }
    list();
  }

  function list() {
    listDrafts((other, draft) => other !== key && draft.address === address, take);
  }

  function start(onRestore) {
    restore = onRestore;
    take(beforeReload);
    // Another tab may have taken or discarded this one's draft.
    addEventListener("storage", (event) => {
      if (event.key === key && !event.newValue && current) set(current);
    });
    addEventListener("beforeunload", (event) => {
      if (!isStored) event.preventDefault();
    });
  }

  return { set, setAside, start };
}

export function listDrafts(isWanted = () => true, take = null) {
  const drafts = storedKeys(localStorage).map((key) => [key, read(key)]);
  const wanted = drafts.filter(([key, draft]) => isWanted(key, draft)).sort(([, a], [, b]) => b.time - a.time);
  document.querySelector("[data-drafts]")?.replaceChildren(...wanted.map(([key, draft]) => entry(key, draft, take)));
}

function entry(key, draft, take) {
  const when = inLocalTime(draft.time);
  const summary = element("summary", {}, element("b", {}, "Unsaved text"), ` for ${draft.title}, from ${when}`);
  const open = take
    ? element("button", { onclick: () => take(key) }, "Restore")
    : element("a", { className: "button", href: withBase(draft.address) }, "Open");
  const discard = element("button", {}, "Discard");
  const details = element("details", {}, summary, element("pre", {}, draft.text));
  const shown = element("div", { className: "notice spread" }, details, element("div", { className: "actions" }, open, discard));
  discard.onclick = () => {
    localStorage.removeItem(key);
    shown.remove();
    document.getElementById("main").focus();
  };
  return shown;
}
