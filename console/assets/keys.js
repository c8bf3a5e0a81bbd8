// Shortcuts. Each does what a link or a button on the page does.

import { $ } from "./dom.js";

const go = (hash) => (location.hash = hash);
const press = (key) => document.body.dataset.page === "incident" && $(`#incident button[data-key="${key}"]`)?.click();

function move(by) {
  const rows = [...document.querySelectorAll("#list a.row")];
  const current = rows.findIndex((row) => row.hash === location.hash);
  const next = rows[current < 0 ? 0 : current + by];
  next?.focus();
  next?.click();
}

function search() {
  const input = $("#filter [name=search]");
  if (input.offsetParent) return input.select();
  addEventListener("hashchange", () => input.select(), { once: true });
  go("#/");
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  a: () => press("a"),
  s: () => press("s"),
  "/": search,
  1: () => go("#/"),
  2: () => go("#/silences"),
  3: () => go("#/sources"),
  Escape: () => go("#/"),
  "?": () => $("#keys-dialog").showModal(),
};

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
    // The field of a dialog that has just closed can keep the focus for a moment.
    if (event.target.matches("input, select") && event.target.offsetParent) {
      if (event.key === "Escape" || (event.key === "Enter" && event.target.type === "search")) event.target.blur();
    } else if (event.key === "Enter" && event.target.matches("a.row")) {
      setTimeout(() => $("#incident").focus());
    } else if (Object.hasOwn(KEYS, event.key)) {
      event.preventDefault();
      KEYS[event.key]();
    }
  });
}
