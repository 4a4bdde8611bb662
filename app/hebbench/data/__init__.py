"""Users' tables, arrays and pictures: read into a `Table`, then chosen from as a `Dataset`."""

from hebbench.data.advice import Advice, advise, unfit_columns
from hebbench.data.dataset import Dataset, select
from hebbench.data.export import table_text, write_table
from hebbench.data.reading import SUFFIXES, parse_cells, read_table
from hebbench.data.table import Table

__all__ = [
    "SUFFIXES",
    "Advice",
    "Dataset",
    "Table",
    "advise",
    "parse_cells",
    "read_table",
    "select",
    "table_text",
    "unfit_columns",
    "write_table",
]
