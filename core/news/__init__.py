"""Copies, stories, sections, and what one night tells the next."""

from beamsum.core.news._clusters import STORY_SIMILARITY, plan_stories
from beamsum.core.news._copies import fingerprint, label_copies, lead_article, signature_of, words_in
from beamsum.core.news._edition import Place, Standing, plan_edition, source_of_headline, standing_of
from beamsum.core.news._embeddings import embeddings_of, meaning_in
from beamsum.core.news._headline import doubts_about, headline_of, without_first_sentence
from beamsum.core.news._interests import INTERESTS, Interests, interests_from, names_of_story
from beamsum.core.news._kinds import KINDS, day_by_title, is_daily, kind_of_story, with_kinds
from beamsum.core.news._memory import (
    ActiveStory,
    Vectorizing,
    continue_story,
    knowing_what_was_told,
    sort_out_returns,
    story_id,
    uid_of_story,
    vector_of,
)
from beamsum.core.news._merging import merge_copies, merge_story, with_more_sources
from beamsum.core.news._neighbours import EDGE, as_neighbours, blocks_of, keys_of, link_similar
from beamsum.core.news._night import is_ahead, newest_credible, without_dates_ahead
from beamsum.core.news._quoted_titles import with_titles, without_titles
from beamsum.core.news._revisions import (
    MUTED,
    RETELLING,
    Seen,
    latest_memory,
    remember_article,
    sort_out_seen,
)
from beamsum.core.news._roundup import Instalment, round_up
from beamsum.core.news._sections import has_muted_origin, place_story, terms_meant, without_muted
from beamsum.core.news._state import (
    STATE_VERSION,
    Excerpt,
    SeenArticle,
    Told,
    ToldStory,
    after_citing,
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
from beamsum.core.news._subjects import stories_in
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
from beamsum.core.news._vectors import (
    ArticleTerms,
    article_terms,
    article_vector,
    is_remembered,
    uid_in,
    vectors_alone,
)
