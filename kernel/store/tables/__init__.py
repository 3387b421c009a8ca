"""Modules' tables: their SQL tables and views, and appending to and trimming them."""
