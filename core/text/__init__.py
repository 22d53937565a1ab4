"""From a document's text to sentences and tokens."""

from beamsum.core.text._article import Article, read_article

__all__ = ["Article", "read_article"]
