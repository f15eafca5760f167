from tests.fetching.server import site, waits

__all__ = ["site", "waits"]
