"""From files to `Document`s: find the files, plan their parts, read each part."""

from beamsum.transforms.reading._choose import counts_lines, estimate_records
from beamsum.transforms.reading._find import Inputs, find_inputs
from beamsum.transforms.reading._json_lines import read_json_lines
from beamsum.transforms.reading._lakehouse import DELTA_LOG, copied_log
from beamsum.transforms.reading._outcome import TROUBLES
from beamsum.transforms.reading._plan import PlanParts, file_problem, local_shares
from beamsum.transforms.reading._read_documents import ReadDocuments, arguments_of, read_settings
from beamsum.transforms.reading.base import InputFile, to_records
from beamsum.transforms.reading.formats import open_parquet
