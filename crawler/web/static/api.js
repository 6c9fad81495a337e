// The REST API, and the addresses of the interface's own screens.

function search(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));
  return text.size ? `?${text}` : "";
}

export const crawlUrl = (name, part = "", parameters = {}) =>
  `/api/crawls/${encodeURIComponent(name)}${part && "/" + part}${search(parameters)}`;

export const screen = (name, view = "", parameters = {}) =>
  `#/crawls/${encodeURIComponent(name)}/${view}${search(parameters)}`;

export async function call(url, { method = "GET", body, signal, headers } = {}) {
  let response;
  try {
    const json = body && { "Content-Type": "application/json" };
    response = await fetch(url, { method, signal, headers: { ...json, ...headers }, body: body && JSON.stringify(body) });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server does not answer. Is “topichound serve” still running?");
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `The server failed (HTTP ${response.status}).`), { status: response.status });
}

/** Run `step` again and again, with a pause before each run, until `signal` says that the screen is gone. */
export async function repeat(signal, seconds, step, report = () => {}) {
  let took = 0;
  while (!signal.aborted) {
    // Slow steps are repeated less often, so that watching takes little from the crawl.
    await new Promise((resolve) => setTimeout(resolve, Math.max(1000 * seconds, Math.min(8 * took, 30_000))));
    const started = performance.now();
    if (!signal.aborted && !document.hidden) await step().catch(report);
    took = performance.now() - started;
  }
}
