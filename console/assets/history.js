// What happened to an incident, and who was told.

import { capital, h, tag, toneOf } from "./dom.js";
import { clock } from "./time.js";

const MESSAGES = {
  first: "First alert", inherited: "First alert, after a merge", escalated: "Escalation", cause_changed: "New cause",
  reopened: "Reopening", changed: "Update", resolved: "Resolution", merged: "Merge", reminder: "Reminder",
  acknowledged: "Acknowledgement", silenced: "Silence",
};
const STATUSES = {
  delivered: ["resolved", "Delivered"], digested: ["resolved", "In a digest"], waiting: ["warning", "Waiting"],
  attempt_failed: ["warning", "Attempt failed"], failed: ["critical", "Failed"], not_sent: ["merged", "Not sent"],
};
const WHY_NOT = {
  not_subscribed: "No subscription of this receiver matches",
  not_news: "An update too small to disturb anyone",
  never_announced: "It was over before this receiver had heard of it",
  already_closed: "It had already been told of the end",
  silenced: "A silence held it back",
  older_than_first_start: "The fault is older than keelwatch's first start, so it pages nobody",
  over_before_it_could_page: "It was over before the pager could be reached",
  shadow: "Shadow mode is on",
};

/** A change is described by how it differs from the one `before` it. */
function describeChange(now, before) {
  if (now.change !== "updated" || !before) {
    const isOpen = toneOf(now) === now.severity;
    return [toneOf(now), capital(now.change) + (isOpen ? ` as ${now.severity}` : ""), isOpen && now.title];
  }
  const title = now.title !== before.title && now.title;
  if (now.escalation > before.escalation) return [now.severity, `Escalated, ${now.severity}`, title];
  if (now.signature !== before.signature) return ["merged", `Traced to ${now.signature}`, title];
  return ["merged", now.severity === before.severity ? "Updated" : `Now ${now.severity}`, title];
}

export function timeline({ incident, timeline }) {
  let lastChange;
  const describe = (moment) => {
    const { kind, by, until, comment } = moment;
    if (kind === "acknowledged") return ["info", `Acknowledged by ${by}`];
    if (kind === "silenced") return ["info", [`Silenced by ${by} until `, clock(until)], comment];
    if (kind === "silence_ended") return ["info", `Silence ended by ${by}`];
    const words = describeChange(moment, lastChange);
    lastChange = moment;
    return words;
  };
  const entry = (at, [tone, what, note]) => h(`li.${tone}`, clock(at), h("div", h("span", what), note && h("p.note", note)));
  return h("ol.timeline",
    entry(incident.since, ["merged", "The fault began"]),
    timeline.map((moment) => entry(moment.at, describe(moment))));
}

export function deliveries(all) {
  if (all.length === 0) return h("p.note", "No decision about this incident is on record.");
  const byReceiver = new Map();
  // A small change is passed over at once, even while the first alert waits, and must not read as its fate.
  const isMinor = (one) => one.detail === "not_news";
  for (const one of [...all].sort((a, b) => isMinor(a) - isMinor(b))) {
    const name = one.team ? `${one.receiver}, for namespace ${one.team}` : one.receiver;
    byReceiver.set(name, [...(byReceiver.get(name) ?? []), one]);
  }
  const entry = ({ at, message, status, detail, times }) => {
    const why = (status === "not_sent" && WHY_NOT[detail]) || detail;
    const what = message ? (MESSAGES[message] ?? message) : why;
    return h("li", clock(at),
      h("div", tag(...(STATUSES[status] ?? ["merged", status])), " ", what, times > 1 && h("span.note", ` ×${times}`),
        message && why && h("p.note", why)));
  };
  return [...byReceiver].map(([name, entries]) => h("div.receiver", h("h3", name), h("ol.deliveries", entries.map(entry))));
}
