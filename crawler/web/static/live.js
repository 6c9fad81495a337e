// The live view: figures, the harvest curve, sites, workers and failures.

import { call, crawlUrl, repeat, screen } from "./api.js";
import { card, counted, facts, h, number, percent, problem, put, quiet, svg, table } from "./dom.js";

const LEARNED = {
  vocabulary: "Telling words",
  relevant_sites: "Sites with relevant pages",
  structure: "Stage",
  like_pages: "Pages like the sample",
  warnings: "Warnings",
};

export async function liveView(crawl, signal) {
  const [news, figures, curve, sites, workers, failures, learned] = Array.from({ length: 7 }, () => h("div"));
  const samples = [];

  /** Draw now, and again whenever the crawl has moved on or `draw` says that it is not done. */
  async function keepDrawing(draw) {
    let drawn;
    const step = async () => {
      const state = JSON.stringify([crawl.status, crawl.fetched, crawl.kept, crawl.workers, crawl.requests, innerWidth]);
      if (state !== drawn || crawl.status === "running") drawn = (await draw()) === false ? null : state;
    };
    repeat(signal, 1, step);
    await step();
  }
  async function drawFigures() {
    if (samples.push([crawl.seenAt ?? performance.now(), crawl.fetched]) > 10) samples.shift();
    put(news, crawl.failure || crawl.shortage ? problem(crawl.failure ?? crawl.shortage) : h("p.news", newsOf(crawl)));
    put(figures, figuresOf(crawl, samples));
  }
  async function drawActivity() {
    const activity = await call(crawlUrl(crawl.name, "activity"), { signal });
    put(curve, harvestCurve(activity.harvest_curve), activity.indexing > 500 && quiet(`Still reading ${counted(activity.indexing, "page")}…`));
    if (!sites.contains(document.activeElement)) put(sites, sitesOf(crawl, activity));
    const rows = activity.workers.map(({ machine, pid }) => [machine, String(pid)]);
    put(workers, rows.length ? table(["Machine", "Process"], rows) : quiet("None is at work."));
    return !activity.indexing && (activity.harvest_curve.at(-1)?.[0] ?? 0) >= crawl.fetched;
  }
  async function drawDetails() {
    const details = await call(crawlUrl(crawl.name), { signal });
    put(failures, failuresOf(details));
    const known = facts(Object.fromEntries(Object.entries(LEARNED).map(([name, label]) => [label, details[name]])));
    put(learned, known.firstChild && card("What it has learned", h("div.stacked", known)));
  }
  keepDrawing(drawDetails).catch((error) => put(failures, problem(error.message))); // slow for a large crawl
  await Promise.all([drawFigures, drawActivity].map(keepDrawing));
  const left = h("div.stack", card("Harvest curve", curve), learned);
  const right = h("div.stack", card("Sites", sites), card("Failures by reason", failures), card("Workers", workers));
  return h("div.stack", news, figures, h("div.split", left, right));
}

const newsOf = (crawl) =>
  ({
    running: crawl.fetched ? "Crawling. You can search and read while it runs." : "Starting. The first pages come in a few seconds.",
    recovering: "Rebuilding its queue from the stored pages.",
    paused: "Paused. Resume goes on from where it stopped.",
    idle: "No worker is on this crawl. Resume starts one.",
    ended: `It ended because ${crawl.ending}.`,
  })[crawl.status];

function figuresOf(crawl, samples) {
  const [[then, before], [now, after]] = [samples[0], samples.at(-1)];
  const rate = crawl.status === "running" && now > then ? ((1000 * (after - before)) / (now - then)).toFixed(1) : "–";
  const values = {
    Kept: number(crawl.kept),
    Fetched: number(crawl.fetched),
    Relevant: percent(crawl.harvest_rate),
    Duplicates: number(crawl.duplicates),
    Queued: number(crawl.queued),
    "Pages a second": rate,
  };
  return h("dl.figures", Object.entries(values).map(([name, value]) => h("div.card", h("dt", name), h("dd.figure", value))));
}

function sitesOf(crawl, { sites, site_count }) {
  if (!sites.length) return quiet("None so far.");
  const row = ({ site, fetched, relevant }) => [h("a", { href: screen(crawl.name, "search", { site }) }, site), fetched, relevant];
  const more = site_count - sites.length;
  return [table(["Site", "Fetched", "Relevant"], sites.map(row)), more > 0 && quiet(`And ${number(more)} more.`)];
}

function failuresOf(crawl) {
  const rows = [
    ...Object.entries(crawl.not_fetched),
    ...Object.entries(crawl.needs_javascript).map(([part, count]) => [`needs JavaScript for its ${part}`, count]),
    ...Object.entries(crawl.hosts_not_answering).map(([host, reason]) => [`${host}: ${reason}`, "waiting"]),
  ];
  return rows.length ? table(["Reason", "Pages"], rows) : quiet("None.");
}

function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 5, 1)));
  const step = power * [1, 2, 5, 10].find((factor) => most / (power * factor) <= 5);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => place * step);
}

function harvestCurve(points) {
  if (!points.length) return quiet("It appears with the first pages.");
  const [fetched, relevant] = points.at(-1);
  const width = Math.min(640, innerWidth - 70);
  const [left, right, top, bottom] = [52, width - 22, 10, 235];
  const [xs, ys] = [ticks(fetched).filter((tick) => tick <= fetched), ticks(Math.max(relevant, 1))];
  const x = (value) => left + ((right - left) * value) / fetched;
  const y = (value) => bottom - ((bottom - top) * value) / ys.at(-1);
  const line = points.map(([across, up]) => `${x(across)},${y(up)}`).join(" ");
  const label = `${number(relevant)} relevant among ${counted(fetched, "page")} fetched`;
  return [
    quiet("Relevant pages found, against pages fetched. The steeper it climbs, the fewer requests are wasted."),
    svg(
      "svg",
      { class: "chart", viewBox: `0 0 ${width} 262`, role: "img", "aria-label": label },
      ys.map((tick) => [
        svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, number(tick)),
      ]),
      xs.map((tick) => svg("text", { x: x(tick), y: bottom + 20, "text-anchor": "middle" }, number(tick))),
      svg("polygon", { points: `${line} ${right},${bottom}` }),
      svg("polyline", { points: line }),
    ),
  ];
}
