"""One worker process, as the supervisor starts it: `python -m crawler.worker [--wait] [NAME...]`."""

import gc
import os
import signal

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor too, which asks for a clean stop
# Imports and batches make many objects and few cycles, which frequent collections would scan for nothing.
gc.set_threshold(50_000, 5, 10)

from crawler.logs import log_to_stderr  # noqa: E402

log_to_stderr()  # before the imports, which may warn

from crawler.worker.process import main  # noqa: E402

os._exit(main())  # threads may still wait for a server, and all that matters has been stored
