"""Which errors of Redis and MongoDB pass by themselves, and how to say what they mean."""

import re

import pymongo.errors
import redis
from redis.sentinel import MasterNotFoundError

from crawler.errors import without_passwords

_NOISE = re.compile(r" \(configured timeouts|, full error|, Timeout: ")
_SENTINEL_CAUSE = re.compile(r"> - \S+: (.*?)(?=, <redis|$)")
_REDIS_IS_BUSY = ("BUSY ", "NOREPLICAS", "MASTERDOWN", "UNBLOCKED")
_REDIS_DISK_IS_FULL = "MISCONF"
# Interrupted or timed out by a shutdown or an election, or a cursor that died with its server.
_MONGO_IS_CHANGING = {6, 7, 43, 50, 64, 89, 91, 134, 175, 189, 237, 262, 9001, 10107, 11600, 11601, 11602, 13435, 13436}
_MONGO_DISK_IS_FULL = {28, 14031}


def is_outage(error: Exception) -> bool:
    """Whether the same request may succeed later, once a server is back or has room again."""
    if _shortage(error):
        return True
    if isinstance(error, redis.AuthenticationError) or "CERTIFICATE_VERIFY_FAILED" in str(error):
        return False
    if isinstance(error, redis.ResponseError):
        is_demoted = isinstance(error, redis.ReadOnlyError | redis.exceptions.MasterDownError)
        return is_demoted or str(error).startswith(_REDIS_IS_BUSY)
    if isinstance(error, pymongo.errors.BulkWriteError) and error.details["writeConcernErrors"]:
        return True
    unreachable = (redis.ConnectionError, redis.TimeoutError, pymongo.errors.ConnectionFailure)
    return isinstance(error, (*unreachable, pymongo.errors.WriteConcernError)) or bool(
        _mongo_codes(error) & _MONGO_IS_CHANGING
    )


def server_of(error: Exception) -> str:
    return "Redis" if isinstance(error, redis.RedisError) else "MongoDB"


def describe(error: Exception) -> str:
    detail = _NOISE.split(without_passwords(str(error)))[0][:300]
    if isinstance(error, MasterNotFoundError):  # it lists each Sentinel's client at length, and then its error
        causes = dict.fromkeys(_SENTINEL_CAUSE.findall(str(error)))
        detail = "no Sentinel names a primary. " + " ".join(causes)[:300]
    verb = "cannot reach {}" if is_outage(error) else "{} refused"
    return _shortage(error) or f"{verb.format(server_of(error))}: {detail.strip()}"


def _shortage(error: Exception) -> str | None:
    if isinstance(error, redis.OutOfMemoryError):
        return "Redis is out of memory; raise its maxmemory, or delete a crawl"
    if isinstance(error, redis.ResponseError) and str(error).startswith(_REDIS_DISK_IS_FULL):
        return "Redis cannot write to its disk, which is probably full"
    if _mongo_codes(error) & _MONGO_DISK_IS_FULL or (_mongo_codes(error) and "over your space quota" in str(error)):
        return "MongoDB's disk is full"
    return None


def _mongo_codes(error: Exception) -> set[int | None]:
    if isinstance(error, pymongo.errors.BulkWriteError):
        return {failed["code"] for failed in error.details["writeErrors"]}
    return {error.code} if isinstance(error, pymongo.errors.OperationFailure) else set()
