"""Covering arrays over numbered axes and values. `arrays.cover` is the way in."""
