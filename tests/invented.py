"""Invented texts that several test files share."""

import random

from beamsum.core.summary import Options, build_matrices, split_document
from beamsum.schemas import Document

METHODS = [
    "coverage",
    "briefing",
    "reinforced",
    "mutual",
    "global-rank",
    "local-rank",
    "cluster-hits",
    "lexrank",
    "lead",
]

FERRY = (
    "The harbour ferry stopped running on Monday after an engine fault. Engineers said the ferry engine "
    "needs new parts. The council hired buses to replace the ferry."
)
FLOOD = [
    Document(
        "late",
        "Flood water began to drain from the lower valley on Thursday. Engineers reopened the stone bridge "
        "to light traffic. The river authority promised higher flood barriers before the winter. "
        "Farmers counted their losses in barley and sheep.",
        published="2031-03-06T08:00:00Z",
        group="flood",
    ),
    Document(
        "early",
        "Heavy rain pushed the river over its flood barriers on Tuesday. Police closed the stone bridge and "
        "moved two hundred families out of the lower valley. The river authority said the flood barriers "
        "were built for smaller storms. A school served as a shelter overnight.",
        published="2031-03-04T08:00:00Z",
        group="flood",
    ),
]

_TOPICS = [
    "harbour ferry engine captain anchor cargo pier sailor tide vessel deck rope",
    "orchard apple harvest grower blossom cider ladder frost basket pear graft root",
    "violin concert orchestra conductor sonata cello chorus tempo melody piano flute encore",
    "glacier summit climber avalanche ridge crampon sherpa altitude icefall tent oxygen rescue",
]


def planted(topics, each=10, seed=0):
    """`each` sentences on every topic in turn, and the topic of every sentence."""
    rng = random.Random(seed)
    labels = [topic for topic in topics for _ in range(each)]
    pattern = "The {} and the {} were near a {} with the {} of the {}."
    return [pattern.format(*rng.sample(_TOPICS[topic].split(), 5)) for topic in labels], labels


def graph_of(sentences, **options):
    settings = Options(language="en", **options)
    group = split_document(Document("d", sentences=sentences), settings)
    return build_matrices([group])[0].graph, settings.knobs


def labels_of(row, parent=None):
    """The theme of each sentence of one document, from a row made with `explain`."""
    found = {m.index: theme.id for theme in row.themes if theme.parent == parent for m in theme.members}
    return [found[index] for index in sorted(found)]
