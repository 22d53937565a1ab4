"""What every public function and transform that takes the options tells its caller about them."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

Public = TypeVar("Public", bound=Callable[..., Any])

_OPTIONS = """

Options:
    method: "coverage", "briefing", "reinforced", "mutual", "global-rank", "local-rank", "cluster-hits",
        "lexrank" or "lead". The default is "briefing" in a digest, and "coverage" elsewhere.
    max_words: The budget in words. Give at most one of the five budgets; with none it is 100 words.
    max_bytes: The budget in bytes of UTF-8.
    max_sentences: The budget in sentences.
    ratio: The budget as a share of the group's words, above 0 and at most 1.
    max_tokens: The budget in tokens of the whole summary, as `tokenizer` counts them.
    tokenizer: Your function from a text to its tokens or their number, or the path of a `tokenizer.json`;
        see docs/context.md.
    method_options: The method's own settings, such as {"redundancy": 0.7}; see docs/methods.md.
    query: A text that every summary is steered towards.
    keyphrases: How many keyphrases a row has at most: 10 by default, and 0 for none.
    stop_words: More words and phrases to disregard.
    themes: How many themes a group has, or "auto" (the default).
    clusterer: "segments", "spectral" or "kmeans". By default, the method's own.
    depth: How many levels of themes there are: 1 by default.
    language: A code such as "en", or "auto" (the default) to detect each document's.
    explain: Whether each theme lists its sentences in `members`, and a briefing's sentences their `reason`.
    keep_text: Whether each entry of a row's `documents` has its text.
    max_group_sentences: A group with more sentences is rejected: 200,000 by default.
    ranker: Your own function from a group's counts, a `scipy.sparse.csr_array` of sentences by terms,
        to a score for each sentence. The best are then taken as they are, without the method's
        selection or the rules of readability; `Group.with_scores` keeps both.
    model: A sentence model's name on the Hugging Face hub, its folder, or your own function from a list of
        texts to their vectors; see docs/model.md. By default there is none.
    summary_language: The reader's language codes, the preferred first. A group is told from its documents
        in the first of them that it has, or else in a language of its own.
    genre: "news", "conversation", "email", "markdown", "paper" or "reviews". "auto", the default, decides
        for each document; see docs/genres.md.
"""

_NO_ORDER = (
    "keep_order is only for summarize, which is given a list. A pipeline's elements have no order, and a "
    "text that is summarized alone needs none. Keep the passages in one element, and call summarize on them"
)


def takes_options(public: Public) -> Public:
    """Ends a function's or class's docstring with the options, and answers a mistyped one with a hint."""
    public.__doc__ = inspect.cleandoc(public.__doc__ or "") + _OPTIONS
    if not inspect.isclass(public):
        return cast(Public, _with_hints(public))
    public.__init__ = _with_hints(public.__init__)  # type: ignore[method-assign]
    return public


def _with_hints(function: Callable[..., Any]) -> Callable[..., Any]:
    known = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - known:
            if name == "keep_order":
                raise TypeError(_NO_ORDER)
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(known)}"
            raise TypeError(f"there is no option {name!r}; {hint}")
        return function(*arguments, **keywords)

    return checked
