"""HTML whose text is not simply what stands between its tags. All texts are invented."""

import pytest

from beamsum.core.inputs import html_to_text


@pytest.mark.parametrize(
    "hidden",
    [
        *(
            f'<div style="{style}"><p>Buy <b>pills</b></p></div>'
            for style in (
                "color: red; DISPLAY : None !important; display: block",
                "visibility:hidden",
                "opacity: 0.0",
                "font-size:0px",
                "max-height:0; overflow:hidden",
                "position:absolute; left:-9999px",
                "clip: rect(1px, 1px, 1px, 1px)",
            )
        ),
        "<template><p>Buy pills</p></template>",
        "<dialog>Buy pills</dialog>",
        "<ul hidden><li>Buy<li>pills</ul>",
        "<ul><li style=display:none><p>Buy pills</p></ul>",
        "<span hidden><b>Buy pills</span>",
        "<p hidden style='display:none'>Buy <i hidden>pills</i></p>",
        '<a class="more screen-reader-text">Buy pills</a>',
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert (
        html_to_text(f"<p>The lock is shut.</p>{hidden}Barges wait.") == "The lock is shut.\n\nBarges wait."
    )


@pytest.mark.parametrize(
    "html",
    [
        '<p style="opacity:0.9; font-size:0.8em; margin-left:-10px">Shut.</p>',
        '<p style="display:none; display:block">Shut.</p>',
        '<p style="overflow:hidden; min-height:0; backface-visibility:hidden">Shut.</p>',
        '<div style="font-size:0"><p style="font-size:14px">Shut.</p></div>',
        '<p aria-hidden="true" class="hidden-print" title="display:none">Shut.</p>',
        "<dialog open>Shut.</dialog>",
    ],
)
def test_text_that_shows_stays(html):
    assert html_to_text(html) == "Shut."


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<ruby>水門<rp>(</rp><rt>すいもん</rt><rp>)</rp></ruby>が閉まる", "水門が閉まる"),
        ("<ruby><rb>船<rt>chuán<rb>闸<rt>zhá</ruby>关闭", "船闸关闭"),
        ("3 × 10<sup>12</sup> m<SUP>3</SUP> or 10<sup><i>&minus;4</i> </sup>g", "3 × 10¹² m³ or 10⁻⁴ g"),
        ("2<sup>n</sup>, 2<sup>n+1</sup> and 10<sup>2.5</sup>", "2^n, 2^(n+1) and 10^2.5"),
        ("10<sup>10<sup>2</sup></sup>", "10^10²"),
        ("Dated by <sup>14</sup>C", "Dated by ¹⁴C"),
        ("the 21<sup>st</sup>, M<sup>me</sup> Roy, 2<sup>e</sup>", "the 21st, Mme Roy, 2e"),
        ("Lockmate<sup>TM</sup> and Weir<sup>®</sup>", "Lockmate™ and Weir®"),
        ("It leaks.<sup>1,2</sup> It shut,<sup>a</sup> again.", "It leaks. It shut, again."),
        (
            'In 1990<sup><a href="#n3">3</a></sup> and 1991<a href="#n4"><sup>4</sup></a>.',
            "In 1990 and 1991.",
        ),
        ('In 1990<sup><a href="#a">1</a>, <a href="#b">2</a></sup> it shut.', "In 1990 it shut."),
        ("It cost 40<sup>[12]</sup> or 50<sup>*</sup>.", "It cost 40 or 50."),
        ("It costs $4.<sup>50</sup>", "It costs $4.⁵⁰"),
        ("CO<sub>2</sub>, 101<sub>2</sub>, log<sub>2</sub>8", "CO2, 101₂, log₂8"),
        ("2<sup>1</sup>/<sub>2</sub> miles", "2¹/₂ miles"),
        ("Shut<sup>until the gates are mended</sup>", "Shut until the gates are mended"),
    ],
)
def test_raised_and_lowered_text_keeps_its_meaning(html, text):
    assert html_to_text(html) == text
