// The server writes times in UTC, since it cannot know where the reader is.
const STYLES = { day: { dateStyle: "medium" }, minute: { dateStyle: "medium", timeStyle: "short" } };

export const inLocalTime = (time, shows = "minute") => new Date(time).toLocaleString([], STYLES[shows]);

export function localiseTimes(region) {
  for (const time of region.querySelectorAll("time[data-shows]")) {
    time.textContent = inLocalTime(time.dateTime, time.dataset.shows);
    time.title = new Date(time.dateTime).toLocaleString([], { dateStyle: "full", timeStyle: "long" });
  }
}
