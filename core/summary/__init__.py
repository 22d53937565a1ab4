"""The stages from documents to summaries: clustering, ranking, selection, keyphrases and themes."""

from beamsum.core.summary._briefing_facts import misleads
from beamsum.core.summary._briefing_references import dangles
from beamsum.core.summary._briefing_votes import Ballot, Votes, cosine, weighed
from beamsum.core.summary._budget import counter_from_json
from beamsum.core.summary._clustering import CLUSTERERS
from beamsum.core.summary._columns import NewColumns
from beamsum.core.summary._group import (
    Group,
    IdDealer,
    latest_versions,
    merge_groups,
    outdated_version,
    rejected,
    split_document,
    split_documents,
    with_distinct_ids,
)
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import (
    OPTIONS,
    Options,
    OptionTable,
    extended,
    options_from,
    options_in,
    takes_options,
)
from beamsum.core.summary._rows import source_of
from beamsum.core.summary._stages import (
    BATCH_SIZE,
    assignment_for,
    batches_of,
    build_matrices,
    cluster_sentences,
    rank_sentences,
    select_sentences,
    size_of,
    size_of_group,
    size_of_row,
    with_outcome,
    write_rows,
)
from beamsum.core.summary._summarize import (
    embed_groups,
    summaries_of,
    summarize,
    summarize_batch,
    summarize_groups,
    summarize_many,
)
