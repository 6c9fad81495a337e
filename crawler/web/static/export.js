// Choosing a format to download.

import { crawlUrl } from "./api.js";
import { dialog, h, quiet } from "./dom.js";

const FORMATS = [
  ["csv", "Spreadsheet", "CSV that opens in Excel"],
  ["markdown", "Markdown", "One readable file per page, in a ZIP archive"],
  ["originals", "Original files", "The PDFs and web pages as fetched, in a ZIP archive"],
  ["jsonl", "JSON Lines", "For scripts"],
  ["parquet", "Parquet", "For pandas, DuckDB and Spark"],
  ["warc", "WARC", "For web archives"],
];

export function exportButton(name, { offset, ...filters }) {
  const link = ([format, title, text]) =>
    h("a.choice", { href: crawlUrl(name, "export", { ...filters, format }), download: "" }, h("span", h("strong", title), h("small", text)));
  const what = Object.keys(filters).length ? "All pages that match your search and filters." : "All kept pages, best first.";
  return h("button", { onclick: () => dialog("Export", quiet(what), h("div.formats", FORMATS.map(link))) }, "Export…");
}
