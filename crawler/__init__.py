"""The application: commands, spiders, frontier, fetch policy, pipeline and store."""

import warnings

warnings.filterwarnings("ignore", module="pymongo.ocsp_support")  # about its own imports; no user can act on it
