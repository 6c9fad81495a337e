"""CPU time per page of each step of analysis, over the HTML files of some folders, and growth with a page's size.

uv run python benchmarks/extraction_speed.py FOLDER...
"""

import argparse
import tracemalloc
from collections import Counter
from pathlib import Path
from time import process_time

from threadpoolctl import threadpool_limits

from extractor import analyse

MOST_PAGES = 400
STEPS = {
    "lang, hrefs, attachments": lambda page: (page.lang, page.hrefs, page.attachments),
    "signs of JavaScript": lambda page: (page.needs_javascript, page.script_pager),
    "terms": lambda page: page.terms,
    "ten links": lambda page: page.links[:10],
    "flow": lambda page: page.flow,
    "markdown": lambda page: page.markdown,
}


def time_steps(bodies):
    seconds = Counter()
    for body in bodies:
        started = process_time()
        page = analyse(body, "https://example.org/", "text/html")
        _ = page.text, page.title, page.author, page.published
        seconds["analyse"] += process_time() - started
        for name, step in STEPS.items():
            started = process_time()
            step(page)
            seconds[name] += process_time() - started
        started = process_time()
        del page
        seconds["analyse"] += process_time() - started
    return seconds


def show_growth():
    section = b'<div class="item"><h2><a href="/a">A heading</a></h2><p>Some words, in a sentence of a page.</p></div>'
    for count in (300, 3000, 30_000):
        seconds = time_steps([section * count]).total()
        tracemalloc.start()
        _ = analyse(section * count).text
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{len(section) * count // 1000:6} kB: {seconds * 1000:6.1f} ms for every step, {peak / 1e6:5.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    paths = sorted(path for folder in parser.parse_args().folders for path in folder.rglob("*.html") if path.is_file())
    bodies = [path.read_bytes() for path in paths[:: 1 + len(paths) // MOST_PAGES]]
    print(f"{len(bodies)} pages of {sum(map(len, bodies)) / len(bodies) / 1000:.0f} kB")
    threadpool_limits(1)
    runs = [time_steps(bodies) for _ in range(3)]
    for name in runs[0]:
        print(f"{name:26}{min(run[name] for run in runs) / len(bodies) * 1000:7.3f} ms")
    show_growth()


if __name__ == "__main__":
    main()
