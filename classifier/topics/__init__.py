"""What a topic-driven crawl learns: which pages are on topic, and which links lead to them.

Pages alone: `Description.digest` reduces a page, `fit_relevance` learns from digests, `Relevance.scores` judges them.
With links: `Observer` records what each page showed, and `learn` fits both models to a sample of such observations.
"""
