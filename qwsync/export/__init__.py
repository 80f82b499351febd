"""Benches and plans as files for people and other programs, and verdicts on their way back."""
