// Wires up whatever the page has.
import { followMove, keepDraft, listDrafts } from "./drafts.js";
import { startEditor } from "./editor.js";
import { showFlash, submit } from "./forms.js";
import { follow, refresh } from "./live.js";
import { debounced, resumeSession, startSession } from "./session.js";
import { localiseTimes } from "./times.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function filterAsTyped(form) {
  const apply = () => {
    const fields = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(fields)}`);
    refresh();
  };
  form.addEventListener("input", debounced(apply, 150));
  form.addEventListener("submit", (event) => event.preventDefault());
}

function keepFields(form) {
  const typed = () => [...new FormData(form)].filter(([name]) => name !== "kind");
  const blank = JSON.stringify(typed());
  const restore = (draft) => {
    for (const [name, value] of draft.fields) form.elements[name].value = value;
    record();
  };
  const draft = keepDraft(form.dataset.keep);
  const record = () => {
    const text = typed().map(([, value]) => value).filter(Boolean).join("\n");
    draft.set(JSON.stringify(typed()) === blank ? null : { fields: typed(), text });
  };
  draft.start(restore);
  form.addEventListener("input", record);
  form.addEventListener("done", () => draft.set(null));
}

/** By the button that has the focus, or else the main one. A form that deletes has no main button. */
function sendByKey(event) {
  const form = event.target.closest("form[data-outcome]");
  if (!form) return;
  event.preventDefault();
  const button = event.target.closest("button") ?? form.querySelector("button.primary");
  if (button?.type === "submit") form.requestSubmit(button);
}

function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey) {
    if (key === "Enter") sendByKey(event);
  } else if (key === "/" && !target.matches("input, textarea, select")) {
    const search = document.querySelector("input[type=search]");
    if (search) event.preventDefault();
    search?.focus();
  } else if (key in ARROWS && !event.altKey && target.matches(".grid tbody a")) {
    const cell = target.closest("td, th");
    const [down, right] = ARROWS[key];
    const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + down];
    row?.cells[cell.cellIndex + right]?.querySelector("a").focus();
    event.preventDefault();
  }
}

function start() {
  showFlash();
  followMove();
  localiseTimes(document);
  document.querySelectorAll("form[data-filter]").forEach(filterAsTyped);
  document.addEventListener("keydown", onKey);
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.outcome) return;
    event.preventDefault();
    submit(event.target, event.submitter);
  });
  const kept = document.querySelector("form[data-keep]");
  if (kept?.id === "editor") startEditor(kept);
  else if (kept) keepFields(kept);
  else listDrafts();
  if (document.querySelector("[data-live]")) follow();
}

if ("signedOut" in document.body.dataset) resumeSession();
else if (startSession()) start();
