"""Improving a description: the prompts, the candidates, and the choice among them."""
