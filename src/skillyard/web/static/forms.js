// Forms are sent without leaving the page, so a refusal costs no typed text.
import { ask, withoutBase } from "./session.js";
import { localiseTimes } from "./times.js";

const FLASH = "skillyard.flash";
const LEAD = 60; // pixels of a pane that stay in view above the line at which it opens

/** Changes as a form is sent and as it is answered, so that a page fetched meanwhile can be dropped. */
export const sending = { now: false, count: 0 };

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showFlash() {
  document.getElementById("flash").textContent = sessionStorage.getItem(FLASH) ?? "";
  sessionStorage.removeItem(FLASH);
}

/** The server's HTML is escaped and trusted. Any other answer is shown as text. */
export async function contentOf(response) {
  const text = await response.text();
  if (!response.headers.get("content-type")?.startsWith("text/html")) throw new Error(text);
  return Object.assign(document.createElement("template"), { innerHTML: text }).content;
}

export const alertOf = (cause) => element("p", { className: "notice bad", role: "alert" }, cause);

/** On success the form gets a `done` event, and the browser moves on unless that is cancelled. */
export async function submit(form, button) {
  if (sending.now) return;
  const outcome = document.getElementById(form.dataset.outcome);
  const fields = new FormData(form, button);
  sending.now = form.ariaBusy = true;
  sending.count++;
  document.getElementById("flash").textContent = "";
  try {
    const response = await ask(withoutBase(form.getAttribute("action")), fields);
    if (response.ok && !("asks" in form.dataset)) {
      outcome.replaceChildren();
      finish(form, { ...(await response.json()), fields });
    } else {
      outcome.replaceChildren(await contentOf(response));
      localiseTimes(outcome);
      for (const line of outcome.querySelectorAll("[data-first]")) line.parentElement.scrollTop = line.offsetTop - LEAD;
      if (!response.ok) outcome.focus();
    }
  } catch (error) {
    outcome.replaceChildren(alertOf(`${error.message} What you typed is still here.`));
    outcome.focus();
  } finally {
    sending.now = form.ariaBusy = false;
    sending.count++;
  }
}

function finish(form, detail) {
  if (!form.dispatchEvent(new CustomEvent("done", { detail, cancelable: true }))) return;
  sessionStorage.setItem(FLASH, detail.message);
  location.assign(detail.location);
}
