// Follows the disk: fetches the page again, and swaps those `data-live` regions that differ.
// No field that takes typing lies in such a region.
import { sending } from "./forms.js";
import { ask, here } from "./session.js";
import { localiseTimes } from "./times.js";

const PAUSE = 1500;
const PAUSE_WHILE_WORKING = 400;
const SLOW_PAUSE = 20000;
const SHARE_OF_TIME = 5; // a large library is asked less often
const FOCUSABLE = "a, button, summary, [tabindex]";

const regions = (page) => [...page.querySelectorAll("[data-live]")];
const served = new Map(regions(document).map((region) => [region.id, region.innerHTML]));
let newest = 0;

export async function refresh() {
  const banner = document.getElementById("connection");
  const [turn, sent] = [++newest, sending.count];
  try {
    const response = await ask(here());
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (turn !== newest || sent !== sending.count || sending.now) return;
    if (response.redirected) return location.replace(response.url); // the item has moved
    const showsError = served.has("error");
    if (response.ok && showsError) return location.reload();
    if (!response.ok && !showsError) throw new Error(page.getElementById("cause")?.textContent ?? response.statusText);
    banner.textContent = "";
    regions(page).forEach(swap);
    document.dispatchEvent(new CustomEvent("refreshed", { detail: page }));
  } catch (error) {
    if (banner.textContent !== error.message) banner.textContent = error.message;
  }
}

function swap(fresh) {
  const region = document.getElementById(fresh.id);
  const selection = getSelection();
  if (!region || served.get(fresh.id) === fresh.innerHTML) return;
  if (!selection.isCollapsed && region.contains(selection.anchorNode)) return;
  served.set(fresh.id, fresh.innerHTML);

  const focused = document.activeElement;
  const hadFocus = focused !== region && region.contains(focused);
  const folds = [...region.querySelectorAll("details")];
  const scrolled = region.querySelector(".scrolls")?.scrollLeft;
  region.replaceChildren(...fresh.childNodes);
  localiseTimes(region);
  for (const fold of folds) document.getElementById(fold.id)?.toggleAttribute("open", fold.open);
  if (scrolled) region.querySelector(".scrolls")?.scrollTo(scrolled, 0);
  if (hadFocus) refocus(region, focused);
}

function refocus(region, old) {
  const nameOf = (one) => one.id || one.getAttribute("href") || one.parentElement?.id;
  const same = [...region.querySelectorAll(FOCUSABLE)].find((one) => nameOf(one) === nameOf(old));
  if (!same) region.tabIndex = -1;
  (same ?? region).focus({ preventScroll: true });
}

export async function follow() {
  for (let took = 0; ; ) {
    const usual = document.querySelector("[data-live=slowly]") ? SLOW_PAUSE : PAUSE;
    const pause = document.querySelector("[data-working]") ? PAUSE_WHILE_WORKING : Math.max(usual, took * SHARE_OF_TIME);
    await new Promise((resume) => setTimeout(resume, pause));
    const began = performance.now();
    if (!document.hidden) await refresh();
    took = performance.now() - began;
  }
}
