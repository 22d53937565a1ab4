"""From a whole web page to a record. Slow to import, so import it where a page is read."""

from beamsum.core.web._page import page_record

__all__ = ["page_record"]
