"""Copies, stories, sections, and what one night tells the next."""

from beamsum.core.news._clusters import STORY_SIMILARITY, plan_stories
from beamsum.core.news._copies import label_copies, lead_article, signature_of, words_in
from beamsum.core.news._edition import Place, plan_edition, source_of_headline, standing_of
from beamsum.core.news._headline import headline_of
from beamsum.core.news._interests import INTERESTS, Interests, interests_from, names_of_story
from beamsum.core.news._kinds import KINDS
from beamsum.core.news._memory import uid_of_story, vector_of
from beamsum.core.news._merging import PackedArticle, merge_copies, pack, unpack
from beamsum.core.news._neighbours import EDGE, as_neighbours, blocks_of, keys_of, link_similar
from beamsum.core.news._revisions import (
    MUTED,
    RETELLING,
    Seen,
    latest_memory,
    remember_article,
    sort_out_seen,
)
from beamsum.core.news._roundup import Instalment, round_up
from beamsum.core.news._sections import place_story, unless_from_muted
from beamsum.core.news._state import (
    STATE_VERSION,
    Excerpt,
    SeenArticle,
    ToldStory,
    after_citing,
    after_showing,
    from_row,
    shortened,
    to_row,
    unshown_in,
)
from beamsum.core.news._stubs import NO_STORY, is_stub, unless_a_stub
from beamsum.core.news._survey import (
    SAMPLED_PER_OUTLET,
    Census,
    Night,
    by_outlet,
    census_of,
    habits_in,
    newest_credible,
    signs_of_habits,
    whole_census,
)
from beamsum.core.news._tables import (
    Table,
    TermCounts,
    add_up,
    as_frequencies,
    once_each,
    shared_terms,
    stable_hash,
)
from beamsum.core.news._telling import (
    Cluster,
    StoryEvidence,
    groups_in,
    open_cluster,
    tell_stories,
    with_embeddings,
)
from beamsum.core.news._vectors import article_vector, embeddings_of, is_remembered, uid_in
