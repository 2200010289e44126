"""Numbers, times, durations and amounts, read in process with Duckling's names and shapes."""

from dunnock.language.quantities.reader import DIMENSIONS, QuantityReader, supported_dimensions

__all__ = ["DIMENSIONS", "QuantityReader", "supported_dimensions"]
