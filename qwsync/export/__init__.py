"""Benches and plans as files for people and other programs."""
