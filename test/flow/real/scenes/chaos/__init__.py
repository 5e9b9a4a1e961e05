"""Seeded histories, in which many actors work at once on one platform."""
