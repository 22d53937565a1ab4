"""The stages from documents to summaries: clustering, ranking, selection, keyphrases and themes."""

from beamsum.core.summary._briefing_facts import misleads
from beamsum.core.summary._briefing_references import dangles
from beamsum.core.summary._briefing_votes import Ballot, Votes, cosine, weighed
from beamsum.core.summary._budget import counter_from_json
from beamsum.core.summary._clustering import CLUSTERERS
from beamsum.core.summary._columns import NewColumns
from beamsum.core.summary._group import Group
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._option_table import OPTIONS, OptionTable, takes_options
from beamsum.core.summary._options import Options, extended, options_from
from beamsum.core.summary._rows import source_of
from beamsum.core.summary._stages import (
    BATCH_SIZE,
    batches_of,
    build_matrices,
    cluster_sentences,
    merge_groups,
    outdated_version,
    rank_sentences,
    rejected,
    select_sentences,
    size_of,
    size_of_group,
    size_of_row,
    split_document,
    split_documents,
)
from beamsum.core.summary._summarize import (
    embed_groups,
    summaries_of,
    summarize,
    summarize_batch,
    summarize_groups,
    summarize_many,
)
from beamsum.core.summary._versions import IdDealer, latest_versions, with_distinct_ids
from beamsum.core.summary._writing import assignment_for, with_outcome, write_rows
