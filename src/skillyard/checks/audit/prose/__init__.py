"""Reads prose: its words, its sentences, and whether one of them is an order to the agent."""
