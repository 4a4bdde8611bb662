"""Stated limits. Past them, input is refused before anything is allocated."""

MAX_BOARD_BYTES = 500_000_000
MAX_COMPONENTS = 2_000
MAX_WIRES = 10_000
MAX_SIZE = 1_000_000  # values on one wire
MAX_WEIGHTS = 50_000_000  # on one board
MAX_ARRAY = 50_000_000  # numbers in one array of a board file
MAX_TRACE = 500_000_000  # numbers returned by one trace
MAX_SAMPLES = 2**53  # sample numbers stay exact as floats
MAX_EXPRESSION_LENGTH = 2_000
MAX_EXPRESSION_DEPTH = 50
