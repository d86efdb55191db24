// Unsaved text, in the browser's storage. Each tab has a draft of its own, which comes back after a
// reload. Those of closed tabs, and text that was set aside, are listed until they are discarded.
import { element } from "./forms.js";
import { here, withBase } from "./session.js";

const PREFIX = `skillyard.draft.${document.body.dataset.owner}.`;

const newKey = () => PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
const read = (key) => JSON.parse(localStorage.getItem(key));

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
      if (event.key === key && current) set(current);
    });
    addEventListener("beforeunload", (event) => {
      if (!isStored) event.preventDefault();
    });
  }

  return { set, setAside, start };
}

export function listDrafts(isWanted = () => true, take = null) {
  const drafts = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => [key, read(key)]);
  const wanted = drafts.filter(([key, draft]) => isWanted(key, draft)).sort(([, a], [, b]) => b.time - a.time);
  document.querySelector("[data-drafts]")?.replaceChildren(...wanted.map(([key, draft]) => entry(key, draft, take)));
}

function entry(key, draft, take) {
  const when = new Date(draft.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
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
