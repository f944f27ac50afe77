"""Counting, listing and sampling the accepted words."""
