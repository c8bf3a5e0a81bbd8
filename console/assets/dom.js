// Building the page. A string only ever becomes a text node, so nothing from a cluster can become markup.

export const $ = (selector, within = document) => within.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.row.open", {href}, ...children)`. The attributes are optional, and empty children are left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value) element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

const shown = new WeakMap();

/** Redraws `container` if `data` has changed. The focus stays on the element with the same `data-key`. */
export function show(container, data, draw) {
  const version = JSON.stringify(data);
  if (shown.get(container) === version) return;
  shown.set(container, version);
  const hadFocus = container.contains(document.activeElement);
  const key = document.activeElement?.dataset.key;
  container.replaceChildren(...present([draw()]));
  if (!hadFocus) return;
  const same = key && $(`[data-key="${CSS.escape(key)}"]`, container);
  (same || container).focus({ preventScroll: true });
}

let toastTimer;

export function toast(text, isError = false) {
  $("#toast").replaceChildren(h(isError ? "p.failed" : "p", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("#toast").replaceChildren(), isError ? 12000 : 5000);
}

/** Opens a dialog, and gives whether `submit` took its form. If that throws, the dialog stays and says why. */
export function ask(dialog, submit, complaint = "") {
  const [form, error, button] = ["form", ".error", ".primary"].map((part) => $(part, dialog));
  error.textContent = complaint;
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(false);
    form.onsubmit = async (event) => {
      event.preventDefault();
      button.disabled = true;
      try {
        await submit(Object.fromEntries(new FormData(form)));
        resolve(true);
        dialog.close();
      } catch (problem) {
        error.textContent = problem.message;
      }
      button.disabled = false;
    };
  });
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const path = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);
export const incidentLink = (id) => `#/incidents/${encodeURIComponent(id)}`;
export const empty = (title, text) => h("div.empty", h("strong", title), text && h("p", text));
export const tag = (tone, ...text) => h(`span.tag.${tone}`, text);

/** An open incident is known by its severity, and any other by how it ended. */
export const toneOf = ({ change, severity }) => (["resolved", "merged"].includes(change) ? change : severity);
