"""The flags for the pages and the mail, which `digest` and `roundup` share."""

import argparse

from beamsum.pipelines._flags import flag_group, whole_number


def add_edition_flags(parser: argparse.ArgumentParser, default_title: str) -> None:
    add = flag_group(parser, "pages")
    add(
        "--top",
        type=whole_number(1),
        default=20,
        metavar="N",
        help="stories in full on the front page, and in each section (default: %(default)s)",
    )
    add("--page-title", default=default_title, metavar="TEXT", help="heads the pages (default: %(default)s)")
    add("--mail-from", metavar="ADDRESS", help="the sender that digest.eml names")
    add("--mail-to", nargs="+", action="extend", metavar="ADDRESS", help="the recipients that it names")
