"""A mock data plane, with mock connectors."""
