"""Exercises, grades, feedback and receipts."""
