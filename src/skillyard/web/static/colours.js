// The editor's text is transparent, and lies over a copy of it that has line numbers and colours.
// An edited line is copied at once, and gets its colours when the server has answered.
import { element } from "./forms.js";
import { ask, debounced } from "./session.js";

const PAUSE = 120;
const MOST_LINES = 10000; // a copy of more would slow the typing down

/** Returns the function to call whenever the text has changed. */
export function colour(form) {
  const area = form.elements.text;
  const copy = form.querySelector(".copy");
  let lines = [];
  let isAsking = false;

  function copyText() {
    const all = area.value.split("\n");
    const fresh = all.length > MOST_LINES ? [] : all;
    const shorter = Math.min(lines.length, fresh.length);
    let [start, end] = [0, 0];
    while (start < shorter && lines[start] === fresh[start]) start++;
    while (start + end < shorter && lines.at(-1 - end) === fresh.at(-1 - end)) end++;
    const rows = [...copy.children];
    for (const row of rows.slice(start, lines.length - end)) row.remove();
    const added = fresh.slice(start, fresh.length - end).map((line) => element("div", {}, line));
    if (start) rows[start - 1].after(...added);
    else copy.prepend(...added);
    lines = fresh;
    copy.scrollTop = area.scrollTop;
  }

  async function paint() {
    if (isAsking || !lines.length) return;
    const text = area.value;
    isAsking = true;
    // Without an answer the text stays plain. The banner tells why there is none.
    const painted = await ask("/item/highlight", { file: form.elements.file.value, text })
      .then((response) => response.json())
      .catch(() => []);
    isAsking = false;
    if (text !== area.value) return paint();
    [...copy.children].forEach((row, number) => paintRow(row, painted[number] ?? []));
  }

  const paintSoon = debounced(paint, PAUSE);
  area.addEventListener("scroll", () => (copy.scrollTop = area.scrollTop));
  return () => {
    copyText();
    paintSoon();
  };
}

function paintRow(row, stretches) {
  const look = JSON.stringify(stretches);
  if (row.dataset.look === look || stretches.map(([, text]) => text).join("") !== row.textContent) return;
  row.dataset.look = look;
  row.replaceChildren(...stretches.map(([className, text]) => (className ? element("span", { className }, text) : text)));
}
