"""How well clusters found without labels agree with the labels, as normalised mutual information."""

import argparse
import time

from corpora import read
from sklearn.metrics import normalized_mutual_info_score

from classifier.pages.clustering import SIMILARITIES, find_clusters


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds the corpora")
    folder = parser.parse_args().data
    for name in ("fudan", "genre7"):
        labels, texts = zip(*((record["label"], record["text"]) for record in read(folder, name)), strict=True)
        for similarity in SIMILARITIES:
            started = time.process_time()
            clusters = find_clusters(texts, similarity=similarity)
            seconds = time.process_time() - started
            pairs = [(labels[page], number) for number, cluster in enumerate(clusters) for page in cluster.pages]
            agreement = normalized_mutual_info_score(*zip(*pairs, strict=True))
            print(f"{name}, {similarity}: {len(clusters)} clusters, {agreement:.3f}, {seconds:.1f} s")


if __name__ == "__main__":
    main()
