"""The sums behind one forecast's scores, written out."""

from collections.abc import Sequence
from itertools import accumulate

from ledger.stats.scores import FLOOR


def working(p: Sequence[float], happened: int) -> dict[str, str]:
    """Each score's formula with the numbers put in. More than three probabilities are a grid's cells."""
    log_loss = f"Log loss = -ln {max(p[happened], FLOOR):.4g}"
    if len(p) > 3:
        others = sum(cell**2 for cell in p) - p[happened] ** 2
        return {"brier": f"Brier = {_square(p[happened], 1)} + {others:.4f} from the other cells", "log_loss": log_loss}
    errors = [_square(chance, k == happened) for k, chance in enumerate(p)]
    cumulative = [_square(chance, k >= happened) for k, chance in enumerate(accumulate(p[:-1]))]
    return {
        "brier": f"Brier = {' + '.join(errors if len(p) > 2 else errors[:1])}",
        "log_loss": log_loss,
        "rps": f"RPS = ({' + '.join(cumulative)}) / 2" if len(p) > 2 else f"RPS = {cumulative[0]}",
    }


def _square(chance: float, outcome: int) -> str:
    return f"({chance:.4g} - {outcome:d})^2"
