"""Workflows: a Markdown file says what to gather from the brain and what a model is to do with it."""
