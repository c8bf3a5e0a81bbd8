// The silences in force.

import { endSilence, silence } from "./actions.js";
import { $, empty, h, incidentLink, show, tag } from "./dom.js";
import { clock, ticking } from "./time.js";

function matchers({ incidents = [], ...others }, titles) {
  const values = (given) => (Array.isArray(given) ? given : Object.entries(given).map((pair) => pair.join("=")));
  return h("p.tags",
    incidents.map((id) => h("a", { href: incidentLink(id) }, titles[id] ?? `Incident ${id}`)),
    Object.entries(others).map(([name, given]) => tag("info", `${name.replace("_", " ")}: ${values(given).join(", ")}`)));
}

const row = (one, titles) =>
  h("li",
    h("div", matchers(one.matchers, titles), one.comment && h("p", one.comment),
      h("p.note", `By ${one.by}, until `, clock(one.until), ", ", ticking("left", one.until))),
    h("button", { onclick: () => endSilence(one), "data-key": one.id }, "End silence"));

export function showSilences(silences, incidents) {
  const titles = Object.fromEntries(incidents.map(({ id, title }) => [id, title]));
  show($("#silences"), [silences, titles], () => [
    h("header", h("h1", "Silences"), h("button", { onclick: () => silence(), "data-key": "new" }, "New silence…")),
    silences.length > 0
      ? h("ul.rows.card", silences.map((one) => row(one, titles)))
      : empty("No silence is in force", "A silence holds back the alerts that match it, for a time."),
  ]);
}
