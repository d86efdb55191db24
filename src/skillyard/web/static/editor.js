// The editor. `base` is the version that the text started from, and a save carries its token.
import { colour } from "./colours.js";
import { keepDraft } from "./drafts.js";
import { alertOf, contentOf } from "./forms.js";
import { ask, debounced } from "./session.js";

const CHECK_PAUSE = 350;
const NAME_LINE = /^name:.*$/m;

const byId = (id) => document.getElementById(id);
const versionIn = (form) => ({ text: form.elements.text.value, token: form.elements.token.value });

export function startEditor(form) {
  const area = form.elements.text;
  const draft = keepDraft(form.dataset.keep);
  const checkNow = checker(form);
  const check = debounced(checkNow, CHECK_PAUSE);
  const recolour = colour(form);
  let base = { ...versionIn(form), text: area.defaultValue }; // typing may have begun already
  let onDisk = base;

  function update() {
    const isEdited = area.value !== base.text;
    for (const field of document.querySelectorAll("input[name=token]")) field.value = base.token;
    draft.set(isEdited ? { text: area.value, base } : null);
    say("saved", isEdited ? "Not saved" : "");
    say("on-disk", onDisk.text === base.text ? "" : "This file has changed on disk. Save to compare the two versions.");
    byId("revert")?.toggleAttribute("disabled", !isEdited);
    recolour();
    check();
  }

  function show(text, startedFrom) {
    const { selectionStart, selectionEnd, scrollTop } = area;
    base = startedFrom;
    area.value = text;
    area.setSelectionRange(selectionStart, selectionEnd);
    update();
    area.scrollTop = scrollTop;
  }

  function followDisk(version) {
    if (version.token === onDisk.token && version.token === base.token) return;
    onDisk = version;
    if (version.text === base.text || version.text === area.value) base = version;
    if (area.value === base.text && base !== version) show(version.text, version);
    else update();
  }

  function settle(button) {
    const conflict = button.closest(".conflict");
    const valueOf = (choice) => conflict.querySelector(`[data-settle=${choice}]`).value.replace(/\r\n?/g, "\n");
    const choice = button.dataset.settle;
    if (choice === "theirs" && !draft.setAside()) return;
    onDisk = { text: valueOf("theirs"), token: conflict.dataset.token };
    show(choice === "mine" ? area.value : valueOf(choice), onDisk);
    conflict.remove();
    area.focus();
    if (choice === "mine") saveOverTheirs();
  }

  function saveOverTheirs() {
    form.elements.overwrites.value = "yes";
    form.requestSubmit();
    form.elements.overwrites.value = "";
  }

  /** A rename changes the `name` line and no other, which is no conflict with the draft. */
  function restore(kept) {
    const [oldName, newName] = [kept.base, onDisk].map(({ text }) => text.match(NAME_LINE)?.[0]);
    const renamed = (text) => text.replace(NAME_LINE, (line) => (line === oldName ? (newName ?? line) : line));
    if (renamed(kept.base.text) === onDisk.text) show(renamed(kept.text), onDisk);
    else show(kept.text, kept.base);
  }

  area.addEventListener("input", () => {
    byId("outcome").querySelector(".conflict")?.remove(); // its merge would lack what is typed now
    update();
  });
  form.addEventListener("done", (event) => {
    event.preventDefault();
    base = onDisk = { text: event.detail.fields.get("text"), token: event.detail.token };
    update();
    if (area.value === base.text) say("saved", event.detail.message);
  });
  document.addEventListener("refreshed", (event) => {
    const fresh = event.detail.getElementById("editor");
    if (fresh) followDisk(versionIn(fresh));
  });
  document.addEventListener("click", ({ target }) => {
    if (target.dataset.settle) settle(target);
    if (target.dataset.line) selectLine(area, Number(target.dataset.line));
    if (target.id === "revert" && draft.setAside()) {
      show(onDisk.text, onDisk);
      area.focus();
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || area.readOnly) return;
    event.preventDefault();
    form.requestSubmit();
  });
  for (const name of ["keyup", "mouseup", "focus"]) area.addEventListener(name, () => showCaret(area));
  update();
  draft.start(restore);
  checkNow();
}

function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** One check at a time, since a large skill takes longer than a pause in typing. */
function checker(form) {
  let checked = null;
  let isRunning = false;
  return async function check() {
    const version = JSON.stringify(versionIn(form));
    if (isRunning || version === checked) return;
    isRunning = true;
    try {
      byId("preview").replaceChildren(await ask("/item/check", new FormData(form)).then(contentOf));
      checked = version;
    } catch (error) {
      byId("preview").replaceChildren(alertOf(`Not checked. ${error.message}`));
    }
    isRunning = false;
    if (version !== JSON.stringify(versionIn(form))) check();
  };
}

function showCaret(area) {
  const lines = area.value.slice(0, area.selectionStart).split("\n");
  say("caret", `Line ${lines.length}, column ${lines.at(-1).length + 1}`);
}

function selectLine(area, number) {
  const lines = area.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  area.setSelectionRange(start, start); // focusing scrolls to a caret, but not to a selection
  area.focus();
  area.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
}
