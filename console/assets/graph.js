// The causal chain as a graph: the cause, each consequence, and a branch to everything that suffers.
// The boxes are ordinary lists that CSS lays out. The arrows are drawn afterwards, between wherever they ended up.

import { h, path } from "./dom.js";
import { clock } from "./time.js";

const MOST_LEAVES = 6;

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
  return element;
}

/** The line from one box to another, and the head of its arrow. */
function arrow(from, to, isBranch) {
  if (!isBranch) {
    const x = from.left + from.width / 2;
    return [`M${x} ${from.bottom}V${to.top - 6}`, `M${x} ${to.top - 1}l-5 -8h10z`];
  }
  const [y, end] = [to.top + to.height / 2, to.left - 6];
  const [start, bend] = [from.top + from.height / 2, (from.right + end) / 2];
  const line = to.left > from.right
    ? `M${from.right} ${start}C${bend} ${start} ${bend} ${y} ${end} ${y}`
    : `M${from.left + 14} ${from.bottom}V${y - 8}q0 8 8 8H${end}`;
  return [line, `M${to.left - 1} ${y}l-8 -5v10z`];
}

function drawArrows(figure) {
  const origin = figure.getBoundingClientRect();
  const boxes = (selector) => [...figure.querySelectorAll(selector)].map((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  });
  const chain = boxes(".chain .node");
  const arrows = [
    ...chain.slice(1).map((box, index) => arrow(chain[index], box, false)),
    ...boxes(".leaves .node").map((box) => arrow(chain.at(-1), box, true)),
  ];
  const paths = arrows.flatMap(([line, head]) => [svg("path", { d: line, class: "edge" }), svg("path", { d: head })]);
  figure.querySelector("svg").replaceChildren(...paths);
}

const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => drawArrows(target)));

export const pods = ({ failing, desired }) => `${failing} of ${desired} ${desired === 1 ? "pod" : "pods"}`;

export function graph({ cause, chain, affected, affected_total, since, title }) {
  const links = chain.length ? chain : [{ signature: cause.signature, since }];
  // The blamed workload is the root, and no consequence of its own symptoms.
  const blamed = affected.find((one) => one.kind === cause.object.kind && path(one) === path(cause.object));
  const others = affected.filter((one) => one !== blamed);
  const step = ({ signature, summary, since, inferred }, index) =>
    h(index === 0 ? "li.node.root" : "li.node",
      index === 0 && h("span.node-role", "Root cause", blamed?.pods && ` · ${pods(blamed.pods)}`),
      index === 0 && h("strong", `${cause.object.kind} ${path(cause.object)}`),
      h("span", summary || title),
      h("span.node-note", h("code", signature), inferred && "inferred", clock(since)));
  const leaf = (one) => h("li.node", h("strong", path(one)), h("span.node-note", h("span", one.kind), one.pods && pods(one.pods)));
  const more = Math.max(0, affected_total - affected.length) + Math.max(0, others.length - MOST_LEAVES);
  const figure = h("figure.graph",
    svg("svg", { "aria-hidden": "true" }),
    h("ol.chain", { "aria-label": "From the cause to its symptoms" }, links.map(step)),
    h("ul.leaves", { "aria-label": "Affected" }, others.slice(0, MOST_LEAVES).map(leaf), more > 0 && h("li.node", `and ${more} more`)));
  resizes.disconnect();
  resizes.observe(figure);
  return figure;
}
