"""Pages for people: the digest as HTML, Markdown and Atom, and the report of any run."""

from beamsum.transforms.pages._digest import Edition, digest_files
from beamsum.transforms.pages._report import report_page

__all__ = ["Edition", "digest_files", "report_page"]
