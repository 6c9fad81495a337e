// One page in a list, and the buttons that mark it.

import { call, crawlUrl, screen } from "./api.js";
import { action, h, language, notify, readable } from "./dom.js";

export const pageLink = (name, url, title) => h("a", { href: screen(name, "page", { url }) }, title || readable(url));

function marked(page, part) {
  const characters = [...page[part]]; // the server counts characters, not UTF-16 units
  const slice = (start, end) => characters.slice(start, end).join("");
  let done = 0;
  const pieces = page.highlights[part].map(([start, end]) => [slice(done, start), h("mark", slice(start, (done = end)))]);
  return [pieces, slice(done)];
}

export function result(crawl, page) {
  const tags = [
    page.crawl !== crawl.name && page.crawl,
    page.published,
    page.lang && language(page.lang),
    page.type === "pdf" && "PDF",
    ...page.topics,
    page.label,
    page.duplicate_of && "reprint",
    page.vanished_at && "gone from the web",
  ];
  return h(
    "li.result",
    h("h3", { lang: page.lang }, pageLink(page.crawl, page.url, page.title && marked(page, "title"))),
    h("p.address", readable(page.url)),
    h("p", { lang: page.lang }, marked(page, "snippet")),
    h(
      "div.about",
      h("ul.chips", h("li.score", `Score ${page.score.toFixed(2)}`), tags.map((tag) => tag && h("li", tag)).filter(Boolean)),
      crawl.kind === "topic" && feedback(page),
    ),
  );
}

export function feedback(page, onChange = () => {}) {
  const buttons = new Map([[true, "Relevant"], [false, "Not relevant"]].map(([relevant, text]) => {
    const mark = async () => {
      const body = { url: page.url, relevant: page.feedback === relevant ? null : relevant };
      Object.assign(page, await call(crawlUrl(page.crawl, "feedback"), { method: "PUT", body }));
      show();
      notify(body.relevant === null ? "Mark removed." : "Marked. The crawl learns from it and scores its pages again.");
      onChange();
    };
    return [relevant, h("button.small", { onclick: action(mark) }, text)];
  }));
  const show = () => buttons.forEach((button, relevant) => button.setAttribute("aria-pressed", page.feedback === relevant));
  show();
  return h("div.actions", { role: "group", "aria-label": "Your judgement" }, [...buttons.values()]);
}
