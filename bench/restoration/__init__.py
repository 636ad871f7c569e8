"""Simulated scenes with a known truth, and the peers that restore them. The tests share the scenes."""
