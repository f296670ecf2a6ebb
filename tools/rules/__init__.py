"""Reads rewrite rules, generates their matchers and proves them. See docs/rules.md."""
