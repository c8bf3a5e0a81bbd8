// The list of incidents, and its filter.

import { $, empty, h, incidentLink, show, tag, toneOf } from "./dom.js";
import { ticking } from "./time.js";

export const filterQuery = () => new URLSearchParams([...new FormData($("#filter"))].filter(([, value]) => value.trim()));

function row(incident, selected) {
  const { id, open, title, cluster, namespaces, acknowledged, silenced_until, undelivered } = incident;
  const tone = toneOf(incident);
  const places = namespaces.length > 2 ? [...namespaces.slice(0, 2), `+${namespaces.length - 2}`] : namespaces;
  return h("li",
    h(`a.row.${tone}`, { href: incidentLink(id), "data-key": id, "aria-current": id === selected && "true" },
      h("span.row-head",
        h("span.severity", tone),
        h("span.where", [cluster, places.join(", ")].filter(Boolean).join(" · ")),
        open ? ticking("age", incident.since) : ticking("ago", incident.at)),
      h("span.row-title", title),
      h("span.tags",
        acknowledged && tag("info", `Acknowledged by ${acknowledged.by}`),
        silenced_until && tag("merged", "Silenced"),
        undelivered && tag("critical", "Not delivered"))));
}

export function showList(listing, selected) {
  const { incidents, total, clusters } = listing;
  const select = $("#filter [name=cluster]");
  const chosen = select.value;
  const names = [...new Set([...clusters, chosen])].filter(Boolean);
  show(select, names, () => [h("option", "All clusters"), names.map((name) => h("option", { value: name }, name))]);
  select.options[0].value = "";
  select.value = chosen;

  const query = filterQuery();
  const isFiltered = query.size > 1 || query.get("state") === "closed";
  const group = (title, members) =>
    members.length > 0 && [h("h2.group", title), h("ul", members.map((one) => row(one, selected)))];
  show($("#list"), [listing, selected, isFiltered], () => [
    isFiltered && total === 0 && empty("Nothing matches", listing.open > 0 && `The filter hides ${listing.open} open.`),
    !isFiltered && listing.open === 0 && empty("Nothing is open", "New incidents appear here as they happen."),
    group("Open", incidents.filter((one) => one.open)),
    group("Recently closed", incidents.filter((one) => !one.open)),
    total > incidents.length && h("p.more", `${total - incidents.length} more; narrow the filter to see them.`),
  ]);
}
