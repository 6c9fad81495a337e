// Builds elements. Strings only ever become text nodes, so crawled content cannot run.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children. Lists are flattened, and null and false are left out. */
export function put(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

/** `h("a.button", {href}, "text")`; the attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => sentence(name.replaceAll("_", " "));

export function readable(url) {
  const bare = url.replace(/^https?:\/\//, "");
  try {
    return decodeURI(bare).replace(/\p{Cf}/gu, encodeURIComponent); // no invisible marks that reorder an address
  } catch {
    return bare;
  }
}

export function language(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export const outside = (url, text) =>
  /^https?:\/\//.test(url) ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text) : text;

export const card = (title, ...content) => h("section.card", h("h2", title), content);
export const quiet = (text) => h("p.quiet", text);
export const waiting = (text) => h("p.waiting", { role: "status" }, text);
export const empty = (title, ...advice) => h("div.empty", h("h2", title), advice.map((part) => part && h("p", part)));
export const problem = (message) => h("p.problem", { role: "alert" }, sentence(message));
export const badge = (status) => h(`span.badge.${status}`, status === "idle" ? "Stopped" : sentence(status));

export function field(label, control, hint) {
  control.id = `field-${control.name}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  const help = hint && h("small", { id: `${control.id}-hint` }, hint);
  return h("div.field", h("label", { for: control.id }, label), control, help);
}

export const table = (headings, rows) =>
  h(
    "table",
    h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", typeof cell === "number" ? number(cell) : cell))))),
  );

const isEmpty = (value) => value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);

/** Names and values of any shape. Empty ones are left out. */
export function facts(values, label = words) {
  const rows = Object.entries(values).filter(([, value]) => value instanceof Node || !isEmpty(value));
  return h("dl.facts", rows.map(([name, value]) => h("div", h("dt", label(name)), h("dd", shown(value)))));
}

function shown(value) {
  if (value instanceof Node) return value;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return Number.isInteger(value) ? number(value) : value.toFixed(2);
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return h("ul.chips", value.map((item) => h("li", shown(item))));
  if (Object.values(value).some(Array.isArray)) return facts(value, String);
  return h("ul.chips", Object.entries(value).map(([name, item]) => h("li", name, " ", h("span.quiet", shown(item)))));
}

let noticeTimer;

export function notify(message) {
  const notice = put(document.getElementById("notice"), sentence(message));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => put(notice), 6000);
}

/** A handler that runs one at a time, and reports its failure. */
export function action(work, report = notify) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    const target = event.currentTarget;
    isBusy = true;
    target.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      report(error.message);
    } finally {
      isBusy = false;
      target.removeAttribute("aria-busy");
    }
  };
}

export function dialog(title, ...content) {
  const close = h("button", { type: "button", onclick: () => box.close() }, "Close");
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, h("h2", title), content, close);
  document.body.append(box);
  box.showModal();
  return box;
}
