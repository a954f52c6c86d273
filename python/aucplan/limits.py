"""The largest jobs accepted. Larger ones are refused before any memory is taken."""

FEATURES = 100_000
COVARIANCE_FEATURES = 5_000  # where a features x features matrix is formed
POOL_VALUES = 250_000_000  # cases x features in one pool
NETWORK_WEIGHTS = 2_000_000
NETWORK_LAYERS = 16
EPOCHS = 10_000_000
RESTARTS = 1_000
FITS = 200_000_000  # in one sweep, counting each checkpoint


def require(count: int, limit: int, what: str, cure: str) -> None:
    if count > limit:
        raise ValueError(f"The limit is {limit:,} {what}, and this job has {count:,}. {cure}")
