// One incident: what is wrong, the line that proves it and what to try, then the rest.

import { acknowledge, copy, endSilence, silence } from "./actions.js";
import { $, capital, empty, h, incidentLink, path, show, toneOf } from "./dom.js";
import { graph, pods } from "./graph.js";
import { deliveries, timeline } from "./history.js";
import { clock, span, ticking } from "./time.js";

const ENDINGS = {
  recovered: "Recovered",
  removed: "What was affected was deleted or scaled away",
  muted: "Everything affected was muted; the fault may remain",
};

const section = (title, ...content) => h("section.card", h("h2", title), content);
const back = () => h("a.back", { href: "#/" }, "← All incidents");

function standing({ incident, acknowledged, silence: covering }) {
  const { change, resolution, merged_into, at, since } = incident;
  if (change === "resolved") {
    return h("p.standing.resolved", h("span", `${ENDINGS[resolution] ?? "Ended"} at `, clock(at), `, after ${span(since, at)}`));
  }
  if (change === "merged") {
    return h("p.standing.merged", h("span", "Not recovered, but part of ", h("a", { href: incidentLink(merged_into) }, "another incident")));
  }
  const button = (style, key, action, words) =>
    h(`button${style}`, { onclick: action, "data-key": key, "aria-keyshortcuts": key }, words, h("kbd.wide-only", { "aria-hidden": "true" }, key));
  return [
    acknowledged && h("p.standing.info", h("span", h("strong", `Acknowledged by ${acknowledged.by}`), " ", ticking("ago", acknowledged.at))),
    covering && h("p.standing.merged",
      h("span", h("strong", `Silenced by ${covering.by}`), ", ", ticking("left", covering.until), covering.comment && `: ${covering.comment}`),
      h("button", { onclick: () => endSilence(covering), "data-key": "end" }, "End silence")),
    h("div.buttons",
      !acknowledged && button(".primary", "a", () => acknowledge(incident), "Acknowledge"),
      button("", "s", () => silence(incident), "Silence…")),
  ];
}

const quote = ({ at, source, object, text }) =>
  h("figure.quote", h("pre", text), h("figcaption.note", `${capital(source)} of ${object.kind} ${path(object)}, `, clock(at)));

function step({ text, command }, index) {
  if (!command) return h("p", text);
  const code = h("code", text);
  return h("div.command", code, h("button", { onclick: () => copy(code), "data-key": `copy-${index}`, "aria-label": `Copy ${text}` }, "Copy"));
}

function rollout({ at, workload, container, old_image, new_image }) {
  const what = old_image === new_image
    ? "its pod template changed"
    : [`${container} went from `, h("code", old_image), " to ", h("code", new_image)];
  return h("p", `${path(workload)} was rolled out at `, clock(at), ": ", what, ".");
}

function affected({ affected, affected_total, namespaces }) {
  const row = (one) => h("li", h("div", h("strong", path(one)), h("p.note", one.kind)), one.pods && h("span", pods(one.pods)));
  return [
    h("ul.rows", affected.map(row)),
    affected_total > affected.length && h("p.note", `And ${affected_total - affected.length} more. Namespaces: ${namespaces.join(", ")}.`),
  ];
}

function page(detail) {
  const { incident, steps, omitted } = detail;
  const [tone, [decisive, ...further]] = [toneOf(incident), incident.cause.evidence];
  return h(`div.incident.${tone}`,
    back(),
    h("header",
      h("p.facts", h("span.badge", tone), h("strong", incident.cluster),
        h("span", "since ", clock(incident.since), tone === incident.severity && [", ", ticking("age", incident.since)]),
        h("code", { title: "The incident's id" }, incident.id)),
      h("h1", incident.title),
      standing(detail)),
    h("div.columns",
      h("div",
        (decisive || incident.rollout) && section("Cause", decisive && quote(decisive), incident.rollout && rollout(incident.rollout)),
        section("Chain", graph(incident)),
        steps.length > 0 && section("Try", steps.map(step)),
        further.length > 0 && section("More evidence", further.map(quote))),
      h("div",
        incident.affected.length > 0 && section("Affected", affected(incident)),
        section("Timeline", timeline(detail)),
        section("Deliveries", deliveries(detail.deliveries)),
        omitted > 0 && h("p.note", `${omitted} older entries of the timeline and the deliveries were not kept.`))));
}

/** `detail` is the API's, or `{missing: true}`, or nothing while it loads. */
export function showIncident(id, detail) {
  show($("#incident"), [id, detail], () => {
    if (!id) return empty("Choose an incident", "Or press j for the first, and ? for the other keys.");
    if (!detail) return [back(), empty("Loading…")];
    if (!detail.missing) return page(detail);
    return [back(), empty("No such incident", "Closed incidents are kept for a week, the latest 500 of them. Test alerts are not kept.")];
  });
}
