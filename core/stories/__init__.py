"""From a feed's articles to stories: copies, clusters, headlines, and what one night tells the next."""

from beamsum.core.stories._clusters import average_link, cluster_block, link_similar, nearest_edges
from beamsum.core.stories._copies import BANDS, band_keys, fingerprint, link_copies
from beamsum.core.stories._headlines import headline_of, outlet_of, prominence
from beamsum.core.stories._memory import (
    after_telling,
    continue_story,
    knowing_what_was_told,
    story_id,
    uid_of_story,
    vector_of,
)
from beamsum.core.stories._merging import lead_article, merge_copies, merge_story
from beamsum.core.stories._revisions import news_in, remember_article
from beamsum.core.stories._state import STATE_VERSION, SeenArticle, ToldStory, from_row, to_row
from beamsum.core.stories._tables import (
    Table,
    add_tallies,
    components,
    count_of,
    distinct_links,
    repeated,
    scramble,
    stable_hash,
    tally,
    uid_of,
)
from beamsum.core.stories._vectors import article_vector, distinct_terms, key_terms, mean_vector, uid_in
from beamsum.core.stories._wording import words_in

__all__ = [
    "BANDS",
    "STATE_VERSION",
    "SeenArticle",
    "Table",
    "ToldStory",
    "add_tallies",
    "after_telling",
    "article_vector",
    "average_link",
    "band_keys",
    "cluster_block",
    "components",
    "continue_story",
    "count_of",
    "distinct_links",
    "distinct_terms",
    "fingerprint",
    "from_row",
    "headline_of",
    "key_terms",
    "knowing_what_was_told",
    "lead_article",
    "link_copies",
    "link_similar",
    "mean_vector",
    "merge_copies",
    "merge_story",
    "nearest_edges",
    "news_in",
    "outlet_of",
    "prominence",
    "remember_article",
    "repeated",
    "scramble",
    "stable_hash",
    "story_id",
    "tally",
    "to_row",
    "uid_in",
    "uid_of",
    "uid_of_story",
    "vector_of",
    "words_in",
]
