"""The logger behind `tf.logging`. It writes to standard error as TensorFlow's does."""

import logging
import sys


class _StandardError(logging.Handler):
    """Looks up sys.stderr each time, since notebooks and tests replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"{record.levelname}:tensorflow:{record.getMessage()}", file=sys.stderr)


__all__ = ["get_logger"]

logger = logging.getLogger("minigraph.tf")
logger.addHandler(_StandardError())
logger.propagate = False


def get_logger() -> logging.Logger:
    return logger
