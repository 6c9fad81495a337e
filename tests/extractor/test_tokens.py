import random

import pytest

from extractor import tokenize


@pytest.mark.parametrize("seed", range(20))
def test_a_long_text_has_the_terms_of_its_words(seed):
    chance = random.Random(seed)
    ranges = (0x80, 0x1000, 0x3100, 0xA000, 0xA000, 0x10000, 0x32000)
    words = ["".join(chr(chance.randrange(chance.choice(ranges))) for _ in range(8)) for _ in range(200)]
    assert tokenize(" ".join(words)) == [term for word in words for term in tokenize(word)]
