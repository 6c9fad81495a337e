"""One worker on many slow hosts at the default delay: its pages a second, and how much of the time it is busy."""

import argparse
import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from cluster_servers import Rig, command, environment
from cluster_web import WORDS, Web


def measure(title, crawl, env, web):
    web.forget()
    process, samples = psutil.Popen(crawl, env=env, stderr=subprocess.DEVNULL), []
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            if workers := process.children():
                samples.append((time.monotonic(), sum(workers[0].cpu_times()[:2]), len(web.page_times)))
        time.sleep(0.2)
    seconds = time.monotonic() - min(times[0] for times in web.times.values())
    (start, cpu_at_start, pages_at_start), (end, cpu, pages) = samples[len(samples) // 2], samples[-5]
    print(
        f"{title:20} {len(web.page_times)} pages at {len(web.page_times) / seconds:.0f}/s; in the second half"
        f" {(pages - pages_at_start) / (end - start):.0f}/s and {(cpu - cpu_at_start) / (end - start):.0%} busy;"
        f" least gap on a host {web.least_gap():.2f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"hosts": 1000, "pages": 10_000, "paragraphs": 30, "ms": 200}.items():
        parser.add_argument(f"--{option}", type=int, default=default, help=f"default: {default}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        redis, mongo = rig.redis("--appendonly", "yes"), rig.mongo().wait()
        env = environment(f"redis://127.0.0.1:{redis.port}", f"mongodb://127.0.0.1:{mongo.port}")
        keywords, budget = ["--keywords", ", ".join(WORDS[:20])], ["--max-pages", arguments.pages]
        cases = {
            "no-topic": (10 * arguments.pages, budget),
            "keywords": (arguments.pages, [*keywords, "--max-pages", 0]),
            "keywords-and-budget": (10 * arguments.pages, [*keywords, *budget]),
        }
        for name, (size, options) in cases.items():
            with Web(size, arguments.hosts, arguments.paragraphs, arguments.ms / 1000) as web:
                measure(name, command("crawl", name, "--seeds", web.seed_file(rig.folder), *options), env, web)


if __name__ == "__main__":
    main()
