"""Pages per second with Redis and MongoDB close by, and with 20 ms added to each round trip."""

import argparse
import asyncio
import json
import multiprocessing
import statistics
import subprocess
import tempfile
from pathlib import Path

import uvloop
from cluster_servers import Rig, command, environment, free_port
from cluster_web import Web


def relay(routes: list[tuple[int, int, float]]) -> None:
    """Forward each port to its server's, holding bytes for half of the round trip in each direction."""

    async def pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, seconds: float) -> None:
        loop, pending = asyncio.get_running_loop(), asyncio.Queue[tuple[float, bytes]]()

        async def deliver() -> None:
            while (item := await pending.get())[1]:
                if (wait := item[0] - loop.time()) > 0:
                    await asyncio.sleep(wait)
                writer.write(item[1])
            writer.close()

        delivery = asyncio.create_task(deliver())
        try:
            while data := await reader.read(1 << 20):
                pending.put_nowait((loop.time() + seconds, data))
        finally:
            pending.put_nowait((0, b""))
            await delivery

    async def serve(port: int, server_port: int, round_trip: float) -> None:
        async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            server_reader, server_writer = await asyncio.open_connection("127.0.0.1", server_port)
            pumps = pump(reader, server_writer, round_trip / 2), pump(server_reader, writer, round_trip / 2)
            await asyncio.gather(*pumps, return_exceptions=True)

        await (await asyncio.start_server(connect, "127.0.0.1", port)).serve_forever()

    async def serve_all() -> None:
        await asyncio.gather(*(serve(*route) for route in routes))

    uvloop.run(serve_all())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"pages": 8000, "hosts": 100, "workers": 4, "delay": 0.0, "paragraphs": 30, "runs": 2, "ms": 20}
    for option, default in defaults.items():
        parser.add_argument(f"--{option}", type=type(default), default=default, help=f"default: {default}")
    arguments = parser.parse_args()
    far = arguments.ms / 1000
    speeds: dict[float, list[float]] = {0: [], far: []}
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        servers = rig.redis("--appendonly", "yes"), rig.mongo().wait()
        # Both cases pass through the relay, so that its own cost is in both.
        routes = {latency: [(free_port(), server.port, latency) for server in servers] for latency in speeds}
        relaying = multiprocessing.Process(target=relay, args=([*routes[0], *routes[far]],), daemon=True)
        relaying.start()
        web = rig.enter_context(Web(arguments.pages, arguments.hosts, arguments.paragraphs))
        options = ["--seeds", web.seed_file(rig.folder), "--max-pages", 0, "--delay", arguments.delay]
        for run, latency in enumerate([*speeds] * arguments.runs):
            (redis_port, *_), (mongo_port, *_) = routes[latency]
            env = environment(f"redis://127.0.0.1:{redis_port}", f"mongodb://127.0.0.1:{mongo_port}")
            web.forget()
            crawl = command("crawl", f"run{run}", *options, "--workers", arguments.workers)
            subprocess.run(crawl, env=env, check=True, capture_output=True)
            steady = web.page_times[len(web.page_times) // 10 : -len(web.page_times) // 10]  # no start-up, no tail
            speeds[latency].append(round(len(steady) / (steady[-1] - steady[0]), 1))
    cost = 1 - statistics.mean(speeds[far]) / statistics.mean(speeds[0])
    print(json.dumps({"pages_per_second": speeds[0], "with_latency": speeds[far], "cost": round(cost, 3)}))


if __name__ == "__main__":
    main()
