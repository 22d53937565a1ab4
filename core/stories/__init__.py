"""From a feed's articles to stories: copies, clusters, ranks, and what one night tells the next."""

from beamsum.core.stories._clock import is_ahead, newest_credible, without_dates_ahead
from beamsum.core.stories._clusters import (
    STORY_SIMILARITY,
    Cluster,
    join_block,
    join_by_edges,
    joining_edges,
    link_similar,
    merged,
    nearest_edges,
)
from beamsum.core.stories._copies import BANDS, Sighting, band_keys, fingerprint, link_copies
from beamsum.core.stories._embedding import senses_of
from beamsum.core.stories._excerpts import prose_of, shortened
from beamsum.core.stories._frequencies import TERM_COUNT, Frequencies, as_frequencies, commonest, count_terms
from beamsum.core.stories._furniture import (
    SAMPLED_PER_OUTLET,
    Page,
    furniture_in,
    page_by_outlet,
    without_furniture,
)
from beamsum.core.stories._memory import (
    Telling,
    Vectorizing,
    continue_story,
    knowing_what_was_told,
    story_id,
    uid_of_story,
    vector_of,
)
from beamsum.core.stories._merging import lead_article, merge_copies, merge_story
from beamsum.core.stories._pieces import LINK, Links, lowest_labels, pass_on
from beamsum.core.stories._prominence import prominence
from beamsum.core.stories._returns import sort_out_returns
from beamsum.core.stories._revisions import latest_memory, names_of, remember_article
from beamsum.core.stories._roundup import Instalment, round_up
from beamsum.core.stories._seen import MUTED, RETELLING, Seen, sort_out_seen
from beamsum.core.stories._senses import MEANING_KEYS, meaning_in
from beamsum.core.stories._sharing import (
    KEY_COUNT,
    FirstShared,
    add_up,
    blocks_for,
    count_keys,
    most_shared,
    sharers_table,
)
from beamsum.core.stories._state import (
    STATE_VERSION,
    Excerpt,
    SeenArticle,
    ToldStory,
    after_showing,
    from_row,
    to_row,
    unshown_in,
)
from beamsum.core.stories._stubs import NO_STORY, is_stub, unless_a_stub
from beamsum.core.stories._tables import stable_hash, uid_of
from beamsum.core.stories._templates import stories_in
from beamsum.core.stories._vectors import (
    ArticleTerms,
    article_terms,
    article_vector,
    key_terms,
    keys_by_meaning_and_terms,
    uid_in,
    vectors_alone,
)
from beamsum.core.stories._wording import words_in

__all__ = [
    "BANDS",
    "KEY_COUNT",
    "LINK",
    "MEANING_KEYS",
    "MUTED",
    "NO_STORY",
    "RETELLING",
    "SAMPLED_PER_OUTLET",
    "STATE_VERSION",
    "STORY_SIMILARITY",
    "TERM_COUNT",
    "ArticleTerms",
    "Cluster",
    "Excerpt",
    "FirstShared",
    "Frequencies",
    "Instalment",
    "Links",
    "Page",
    "Seen",
    "SeenArticle",
    "Sighting",
    "Telling",
    "ToldStory",
    "Vectorizing",
    "add_up",
    "after_showing",
    "article_terms",
    "article_vector",
    "as_frequencies",
    "band_keys",
    "blocks_for",
    "commonest",
    "continue_story",
    "count_keys",
    "count_terms",
    "fingerprint",
    "from_row",
    "furniture_in",
    "is_ahead",
    "is_stub",
    "join_block",
    "join_by_edges",
    "joining_edges",
    "key_terms",
    "keys_by_meaning_and_terms",
    "knowing_what_was_told",
    "latest_memory",
    "lead_article",
    "link_copies",
    "link_similar",
    "lowest_labels",
    "meaning_in",
    "merge_copies",
    "merge_story",
    "merged",
    "most_shared",
    "names_of",
    "nearest_edges",
    "newest_credible",
    "page_by_outlet",
    "pass_on",
    "prominence",
    "prose_of",
    "remember_article",
    "round_up",
    "senses_of",
    "sharers_table",
    "shortened",
    "sort_out_returns",
    "sort_out_seen",
    "stable_hash",
    "stories_in",
    "story_id",
    "to_row",
    "uid_in",
    "uid_of",
    "uid_of_story",
    "unless_a_stub",
    "unshown_in",
    "vector_of",
    "vectors_alone",
    "without_dates_ahead",
    "without_furniture",
    "words_in",
]
