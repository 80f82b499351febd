"""Screens of question quality. A screen changes no question."""
