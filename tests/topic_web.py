"""Made-up articles on a few subjects, and a news site that holds them."""

import json
import random

import numpy as np
from local_web import prose

SUBJECTS = {
    "birds": "bird nest feather plumage beak wing migration heron falcon warbler clutch fledgling wetland songs roost",
    "money": "market price currency bank inflation credit bond dividend merger tariff ledger audit equity loan broker",
    "sport": "match goal team coach league stadium referee striker season trophy penalty keeper derby tackle fans",
    "rocks": "granite basalt magma fossil quartz erosion sediment crater fault mineral lava strata ore shale cliff",
}
SECTION_NAMES = {"birds": "Aviary", "money": "City", "sport": "Arena", "rocks": "Underfoot"}
FILLER = prose("filler", 300).rstrip(".").split()


def story(subject, seed, without=()):
    rng = random.Random(f"{subject}{seed}")
    own = [word for word in SUBJECTS[subject].split() if word not in without]
    return " ".join(rng.choice(own if rng.random() < 0.2 else FILLER) for _ in range(200)) + "."


def article(subject, seed, without=(), more=""):
    title = prose(f"{subject}{seed}", 5)
    return (
        f"<html><title>{title}</title><article><h1>{title}</h1><p>{story(subject, seed, without)}</p></article>{more}"
    )


def news_site(count=24, per_list=8):
    """Sections behind a menu, in paged lists. No anchor and no URL gives a subject away.

    Returns the routes, and each subject's paths.
    """
    entries = (f'<li><a href="/s{n}/">{name}</a></li>' for n, name in enumerate(SECTION_NAMES.values()))
    menu = f"<nav><ul>{''.join(entries)}</ul></nav>"
    routes, paths = {"/": f"<html><title>News</title>{menu}"}, {}
    numbers = iter(random.Random(0).sample(range(10_000, 99_999), count * len(SUBJECTS)))
    for n, subject in enumerate(SUBJECTS):
        paths[subject] = [f"/item/{next(numbers)}" for _ in range(count)]
        routes |= {path: article(subject, seed, more=menu) for seed, path in enumerate(paths[subject])}
        lists = [f"/s{n}/" + (f"?page={part + 1}" if part else "") for part in range(count // per_list)]
        for part, path in enumerate(lists):
            listed = paths[subject][part * per_list : (part + 1) * per_list]
            items = "".join(f'<li><a href="{to}">{prose(to, 6)}</a></li>' for to in listed)
            onward = "".join(f'<div class="pager"><a href="{to}">Next</a></div>' for to in lists[part + 1 : part + 2])
            title = SECTION_NAMES[subject]
            routes[path] = f'<html><title>{title}</title>{menu}<ul class="stories">{items}</ul>{onward}'
    return routes, paths


def embedding_model(folder):
    """A tiny model, laid out as on the hub, to which the words of one subject mean much the same."""
    from onnx import TensorProto, helper, numpy_helper, save

    subjects = {word: n for n, words in enumerate(SUBJECTS.values()) for word in words.split()}
    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", *subjects])}
    table = np.random.default_rng(0).normal(0, 0.1, (len(vocabulary), 16)).astype(np.float32)
    table[np.arange(2, len(vocabulary)), list(subjects.values())] += 1
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "places"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "places", 16])],
        [numpy_helper.from_array(table, "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)]), folder / "onnx/model.onnx"
    )
    words = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    (folder / "tokenizer.json").write_text(json.dumps({"model": words, "pre_tokenizer": {"type": "Whitespace"}}))
    return folder
