import time

import pytest

from gate.markdown.blocks import parse_markdown
from gate.markdown.html import as_markdown, script_contents


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<p title="a > b">Saved</p>', "Saved"),
        ("<p>a <b and <name> &lt;b&gt; &#42;c&#42;</p>", "a <b and <name> <b> *c*"),
        ("<div>Escapes <script> and <b>more</b></div>", "Escapes <script> and more"),
        ("<div>Saved <![x <!-- never closed", "Saved <![x"),
        ("<div>Saved <a b='> twice", "Saved <a b='> twice"),
        ('Saved <span title="<b>">once</span>', "Saved once"),
    ],
)
def test_the_text_of_html(html, text):
    assert [block.text for block in parse_markdown(html).blocks] == [text]


def test_only_the_script_element_with_the_exact_id_is_found():
    others = '<!-- <script id="a">1</script> --><![x]><script data-id="a">2</script><script id="a-old">3</script>'
    assert script_contents(others + "<SCRIPT ID=a>b <i> &amp;</SCRIPT>", "a") == ["b <i> &amp;"]


@pytest.mark.parametrize("piece", ["<a ", "<a b='", "<a ' b='>", "<!--", "</", "<?", "<![", "<script>", "&#1"])
def test_unfinished_markup_takes_linear_time(piece):
    html, started = piece * 50_000, time.process_time()
    as_markdown(html)
    script_contents(html, "a")
    assert time.process_time() - started < 5
