// Strings only ever become text nodes here, so nothing that a user says can be markup.

export const byId = (id) => document.getElementById(id);

/** `make("p.hint", "Some ", make("b", "text"))`. Lists are spread; false and null are left out. */
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

/** An element for people's words, which run in the direction of their script. */
export const worded = (selector, ...children) => Object.assign(make(selector, ...children), { dir: "auto" });

export const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

export function button(selector, onclick, ...children) {
  return Object.assign(make(`button${selector}`, ...children), { type: "button", onclick });
}

/** Show a message in an alert, or with none hide it. */
export function report(id, message = "") {
  if (byId(id).textContent === message) return; // or a screen reader would read it out again
  Object.assign(byId(id), { textContent: message, hidden: !message });
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  Object.assign(make("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The local time, as it can stand in a file's name. */
export function timestamp() {
  return new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "_");
}
