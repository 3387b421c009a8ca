"""The one reader of users' text and tables."""
