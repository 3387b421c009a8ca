"""Reads that many callers share, so that their cost does not grow with the number of callers."""
