import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gonggong.bridges.outbox.splitting import split

TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n"
words = st.text("ab 中文😀", min_size=1, max_size=400).map(lambda text: f"w{text}")
code = st.tuples(st.sampled_from(["```", "~~~~"]), st.lists(words, min_size=1, max_size=8))
blocks = words | st.just(TABLE) | code.map(lambda block: "\n".join([f"{block[0]}py", *block[1], block[0]]))


def size(text):
    return len(text.encode())


def read(text):
    """What is prose and what is code, less the white space."""
    tokens = MarkdownIt("commonmark").parse(text)
    return ["".join("".join(t.content for t in tokens if t.type == kind).split()) for kind in ("inline", "fence")]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(blocks, max_size=12), st.integers(200, 1500))
def test_parts_fit_and_read_as_the_whole_does(chosen, limit):
    text = "\n\n".join(chosen)
    parts = list(split(text, limit, size, max_tables=2))

    assert all(0 < size(part) <= limit and part.count("|---|") <= 2 for part in parts)
    assert ["".join(column) for column in zip(["", ""], *map(read, parts), strict=True)] == read(text)
    assert all(len(re.findall(r"^(?:```|~~~~)", part, re.MULTILINE)) % 2 == 0 for part in parts)


def test_a_joined_emoji_is_not_cut_and_a_table_keeps_its_heading():
    family = "👨\u200d👩\u200d👧"
    assert all(not part.replace(family, "") for part in split(family * 100, 300, size))
    assert list(split(f"{TABLE}\n{TABLE}", 1000, size, max_tables=1)) == [TABLE.strip()] * 2
