from statistics import mean

from extractor.model import choose
from extractor.training.constructed import constructed_pages
from extractor.training.examples import example
from extractor.training.fitting import fit
from extractor.training.labels import gold_shares, text_f1


def test_a_menu_entry_that_repeats_a_heading_is_not_gold():
    blocks = ["Leases", "Contact us", "Leases", "A lease is a contract to use a thing."]
    assert list(gold_shares(blocks, "Leases\nA lease is a contract to use a thing.")) == [0, 0, 1, 1]


def test_a_fitted_model_beats_keeping_everything_on_pages_it_has_not_seen():
    model = fit([example(n, *page[:2]) for n, page in enumerate(constructed_pages(40, seed=1))])
    chosen, everything = [], []
    for markup, gold, _ in constructed_pages(20, seed=2):
        features = example(0, markup, gold).features
        main = choose(model.chances(features), features.layout.lengths).nonzero()[0]
        chosen.append(text_f1(" ".join(features.layout.block_texts(main)), gold))
        everything.append(text_f1(" ".join(features.layout.block_texts(slice(None))), gold))
    assert mean(chosen) > max(0.85, mean(everything) + 0.1)
