// Whether each cluster is being heard. A quiet list means nothing while one is not.

import { $, count, empty, h, show, tag } from "./dom.js";
import { ticking } from "./time.js";

/** What is wrong with a cluster's sources, if anything. */
export function complaint({ cluster, stale, api, agents_silent }) {
  if (stale) return `The correlator has stopped reporting on ${cluster}`;
  if (api?.silent) return `The API server of ${cluster} is not being heard`;
  return agents_silent > 0 && `${count(agents_silent, "node agent")} of ${cluster} ${agents_silent === 1 ? "is" : "are"} silent`;
}

function card({ cluster, reported_at, stale, api, agents, agents_total, agents_silent }) {
  const state = (silent) => (stale ? tag("warning", "Unknown") : silent ? tag("critical", "Silent") : tag("resolved", "Heard"));
  const row = (name, { last_heard, silent }) =>
    h("li", h("strong", name), h("span", h("span.note", "last heard ", ticking("ago", last_heard)), " ", state(silent)));
  return h("section.card",
    h("header", h("h2.name", cluster), h("span.note", "reported ", ticking("ago", reported_at))),
    stale && h("p.standing.warning", "The correlator or the notifier has stopped or is behind, so this may be out of date."),
    h("ul.rows", api && row("API server", api), agents.map((agent) => row(`Agent on ${agent.node}`, agent))),
    h("p.note",
      agents_total === 0 ? "No node agents." : `${count(agents_total, "node agent")}, ${agents_silent} silent.`,
      agents_total > agents.length && ` The first ${agents.length} are listed, silent ones first.`));
}

export function showSources(clusters) {
  const troubledFirst = [...clusters].sort((a, b) => !complaint(a) - !complaint(b));
  show($("#sources"), clusters, () => [
    h("header", h("h1", "Sources"), h("span.note", "Each cluster is reported on every 20 seconds")),
    clusters.length > 0
      ? troubledFirst.map(card)
      : empty("No cluster has been heard", "The log of keelwatch's ingest says what it cannot reach."),
  ]);
}
