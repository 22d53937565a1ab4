"""Copies, stories, sections, and what one night tells the next."""

from beamsum.core.news._clusters import STORY_SIMILARITY, plan_stories
from beamsum.core.news._copies import fingerprint, label_copies, signature_of
from beamsum.core.news._embeddings import meaning_in
from beamsum.core.news._encoding import embeddings_of
from beamsum.core.news._headline import headline_of
from beamsum.core.news._memory import (
    ActiveStory,
    Vectorizing,
    continue_story,
    knowing_what_was_told,
    story_id,
    uid_of_story,
    vector_of,
)
from beamsum.core.news._mentions import terms_meant
from beamsum.core.news._merging import lead_article, merge_copies, merge_story, with_more_sources
from beamsum.core.news._neighbours import EDGE, as_neighbours, blocks_of, keys_of, link_similar
from beamsum.core.news._prominence import is_ahead, newest_credible, prominence, without_dates_ahead
from beamsum.core.news._returns import sort_out_returns
from beamsum.core.news._revisions import latest_memory, names_of, remember_article
from beamsum.core.news._roundup import Instalment, round_up
from beamsum.core.news._sections import Interests, interests_from, is_from_muted_outlet, place_story
from beamsum.core.news._seen import MUTED, RETELLING, Seen, sort_out_seen
from beamsum.core.news._state import (
    STATE_VERSION,
    Excerpt,
    SeenArticle,
    ToldStory,
    after_showing,
    from_row,
    shortened,
    to_row,
    unshown_in,
)
from beamsum.core.news._stubs import (
    NO_STORY,
    SAMPLED_PER_OUTLET,
    Page,
    furniture_in,
    is_stub,
    no_story,
    page_by_outlet,
    unless_a_stub,
    without_furniture,
)
from beamsum.core.news._tables import (
    Frequencies,
    Table,
    TermCounts,
    add_up,
    as_frequencies,
    once_each,
    shared_terms,
    stable_hash,
    uid_of,
)
from beamsum.core.news._templates import stories_in
from beamsum.core.news._vectors import (
    ArticleTerms,
    article_terms,
    article_vector,
    is_remembered,
    uid_in,
    vectors_alone,
)
from beamsum.core.news._wording import words_in

__all__ = [
    "EDGE",
    "MUTED",
    "NO_STORY",
    "RETELLING",
    "SAMPLED_PER_OUTLET",
    "STATE_VERSION",
    "STORY_SIMILARITY",
    "ActiveStory",
    "ArticleTerms",
    "Excerpt",
    "Frequencies",
    "Instalment",
    "Interests",
    "Page",
    "Seen",
    "SeenArticle",
    "Table",
    "TermCounts",
    "ToldStory",
    "Vectorizing",
    "add_up",
    "after_showing",
    "article_terms",
    "article_vector",
    "as_frequencies",
    "as_neighbours",
    "blocks_of",
    "continue_story",
    "embeddings_of",
    "fingerprint",
    "from_row",
    "furniture_in",
    "headline_of",
    "interests_from",
    "is_ahead",
    "is_from_muted_outlet",
    "is_remembered",
    "is_stub",
    "keys_of",
    "knowing_what_was_told",
    "label_copies",
    "latest_memory",
    "lead_article",
    "link_similar",
    "meaning_in",
    "merge_copies",
    "merge_story",
    "names_of",
    "newest_credible",
    "no_story",
    "once_each",
    "page_by_outlet",
    "place_story",
    "plan_stories",
    "prominence",
    "remember_article",
    "round_up",
    "shared_terms",
    "shortened",
    "signature_of",
    "sort_out_returns",
    "sort_out_seen",
    "stable_hash",
    "stories_in",
    "story_id",
    "terms_meant",
    "to_row",
    "uid_in",
    "uid_of",
    "uid_of_story",
    "unless_a_stub",
    "unshown_in",
    "vector_of",
    "vectors_alone",
    "with_more_sources",
    "without_dates_ahead",
    "without_furniture",
    "words_in",
]
