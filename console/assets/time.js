// Times, in the reader's zone. Ages go by the server's clock, since a laptop's may be wrong.

import { h } from "./dom.js";

let skew = 0;

/** Takes a `Date` header, which is too coarse to correct a few seconds. */
export function noteServerTime(header) {
  const difference = Date.parse(header) - Date.now();
  skew = Math.abs(difference) > 5000 ? difference : 0;
}

export function span(from, to) {
  const seconds = Math.max(0, Math.round((new Date(to) - new Date(from)) / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

const now = () => Date.now() + skew;
const WORDS = {
  age: (at) => span(at, now()),
  ago: (at) => `${span(at, now())} ago`,
  left: (at) => `${span(now(), at)} left`,
};

/** A length of time that keeps itself current. */
export const ticking = (form, at) => h("time", { datetime: at, title: at, "data-form": form }, WORDS[form](at));

export function tick() {
  for (const time of document.querySelectorAll("time[data-form]")) {
    const text = WORDS[time.dataset.form](time.dateTime);
    if (time.textContent !== text) time.textContent = text;
  }
}

/** The time of day, with the date unless it is today's. */
export function clock(at) {
  const date = new Date(at);
  const day = date.toDateString() === new Date(now()).toDateString() ? {} : { month: "short", day: "numeric" };
  const text = date.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
  return h("time", { datetime: at, title: at }, text);
}
