"""A table again, with more columns: `beamsum enrich`.

    source   an input file, and a stamp that changes when its rows or their summaries may
    piece    a fixed run of a source's rows, which becomes one output file
    task     the pieces that one worker makes in one go
    receipt  the proof that a piece is done; the ledger gathers them
    key      a hash of all that decides one row's result, by which a later run reuses it

Workers commit each piece by themselves, so a killed run loses only the pieces that were under way.
"""

from beamsum.transforms.enrich._job import Job, model_files_of
from beamsum.transforms.enrich._pieces import EnrichFiles
from beamsum.transforms.enrich._table import EnrichedTable
