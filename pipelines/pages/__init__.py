"""Pages for people: the digest as HTML, Markdown and Atom, and the report of any run."""

from beamsum.pipelines.pages._digest import Edition, digest_files
from beamsum.pipelines.pages._report import report_page

__all__ = ["Edition", "digest_files", "report_page"]
