import pytest

from ledger.errors import InputError
from ledger.readers import ReadOptions, read_forecasts, read_results
from ledger.records import Model

MODEL = Model("m", "1")


class Reader:
    """Reads text and bytes through a file, and anything else as it is."""

    def __init__(self, folder):
        self.path = folder / "input"

    def source(self, content):
        if not isinstance(content, str | bytes):
            return content
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path

    def forecasts(self, content, *, model=MODEL, after=None, made_at=False, **options):
        data = self.source(content)
        return read_forecasts(data, ReadOptions(**options), model=model, after=after, made_at=made_at)

    def rows(self, content, **options):
        """Each forecast as its listing in words, its market and its probabilities."""
        batch = self.forecasts(content, **options)
        return [
            (str(batch.listings[listing]), batch.markets[market].name, *(n / 1e9 for n in p))
            for listing, market, p in zip(batch.listing, batch.market, batch.p.tolist(), strict=True)
        ]

    def results(self, content, **options):
        return read_results(self.source(content), ReadOptions(**options))

    def problems(self, content, kind="forecasts", **options):
        """The messages of a refusal, by line."""
        with pytest.raises(InputError) as refusal:
            getattr(self, kind)(content, **options)
        found = {}
        for line, message in refusal.value.problems:
            found[line] = f"{found.get(line, '')} {message}".strip()
        return found


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("readers"))
