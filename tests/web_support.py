"""Invented web pages: one article in the layouts that news sites use. All names and events are made up."""

HEADLINE = "Island ferry stops after engine fire"
PARAGRAPHS = [
    "The island ferry stopped on Monday after a fire broke out in its engine room, shortly after it had left "
    "the harbour with 140 passengers on board.",
    "Nobody was hurt, the harbour master said, and the crew put the fire out before the lifeboat arrived.",
    "The ferry will stay in port until the engine is replaced, which is expected to take about two weeks.",
    "Until then, buses will leave from the café by the harbour every hour and take the long way over the "
    "bridge, which adds forty minutes to the journey.",
]
TEXT = "\n\n".join(PARAGRAPHS)
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)

_MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Sport", "Weather", "Contact"))
_RELATED = "".join(
    f'<li><a href="/{n}">Related: the council votes on new parking fees for the old town, part {n}</a></li>'
    for n in range(3)
)
_COOKIES = "We use cookies to improve your experience. By going on, you agree to our use of cookies."
_COMMENT = "I have been saying for years that this boat should have been scrapped, and nobody listens to me."
_FOOTER = "Copyright 2019 The Harbour Post. All rights reserved. No part of this site may be reproduced."

LAYOUTS = {
    "semantic": f"""<header><nav><ul>{_MENU}</ul></nav></header>
        <div id="cookie-banner"><p>{_COOKIES}</p></div>
        <main><article><h1>{HEADLINE}</h1>@BODY@</article><aside><h2>Related</h2><ul>{_RELATED}</ul></aside>
        <section id="comments"><h2>Comments</h2><p>{_COMMENT}</p></section></main>
        <footer><p>{_FOOTER}</p></footer>""",
    "blog": f"""<div id="masthead"><ul class="menu">{_MENU}</ul></div><div id="content"><div class="post">
        <h1 class="entry-title">{HEADLINE}</h1><div class="entry-content">@BODY@
        <div class="sharedaddy">Share this: <a href="/mail">Mail</a></div>
        <div class="related-posts"><h3>You may also like</h3><ul>{_RELATED}</ul></div></div></div>
        <ol class="commentlist"><li class="comment"><p>{_COMMENT}</p></li></ol></div>
        <div class="site-info">{_FOOTER}</div><div class="cc-window" role="dialog"><p>{_COOKIES}</p></div>""",
    "generated names": f"""<div class="x1"><ul>{_MENU}</ul></div><div class="x2"><p>{_COOKIES}</p></div>
        <article class="x3"><h1>{HEADLINE}</h1><div class="x4">@BODY@</div></article>
        <div class="x5"><h2>More news</h2><ul>{_RELATED}</ul></div><div class="x6"><p>{_FOOTER}</p></div>""",
    "within the article": f"""<nav><ul>{_MENU}</ul></nav><article><h1>{HEADLINE}</h1>
        <div itemprop="articleBody">@BODY@</div><div class="read-more"><ul>{_RELATED}</ul></div>
        <div class="comments"><p>{_COMMENT}</p></div></article><div class="footer">{_FOOTER}</div>""",
    "table": f"""<table><tr><td><ul>{_MENU}</ul></td><td><h1>{HEADLINE}</h1>@BODY@</td></tr></table>
        <div id="footer">{_FOOTER}</div>""",
    "within a form": f"""<form id="aspnetForm"><div id="nav"><ul>{_MENU}</ul></div><div id="story">
        <h1>{HEADLINE}</h1>@BODY@</div><div id="footer">{_FOOTER}</div></form>""",
}


def page(head=f"<title>{HEADLINE}</title>", body=BODY, layout="semantic"):
    """A whole page, as text."""
    content = LAYOUTS[layout].replace("@BODY@", body)
    return f"<!DOCTYPE html><html><head>{head}</head><body>{content}</body></html>"
