"""Structure-driven crawling: from one sample page to every page like it. docs/structure.md describes the method."""

from crawler.strategies.structural.strategy import StructuralStrategy

__all__ = ["StructuralStrategy"]
