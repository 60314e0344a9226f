"""The freshness review: what went stale, mending it, and what people decide."""
