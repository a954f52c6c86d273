"""What running on Dask takes, beyond joblib's backend."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

_CONNECT_SECONDS = 10
_QUEUE_SECONDS = 7 * 24 * 3600  # workers may wait long in a batch queue


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Inside, joblib runs on the Dask scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('A cluster needs Dask: pip install "aucplan[cluster]".') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {address}. Give the address that it printed when it "
            f"started. ({error})"
        ) from None
    with client, joblib.parallel_config(backend="dask", wait_for_workers_timeout=_QUEUE_SECONDS):
        yield
