"""The only judge of what counts.

Everything is worked out one pairing of teams at a time, so a write touches only the pairings it names:

    context    what holds for the whole ledger: aliases, retractions, rulings, links
    verdicts   what the sources and rulings say of a match
    placing    which match each forecast is for, and its deadline
    plan       the two above, for many pairings, as rows of `fixtures` and `placements`
    judging    each forecast's state and scores, as rows of `standings`
    measures   what is summed over the scored ones
    rollups    those sums, as rows of `tallies`, `pools` and `bounds`
    update     writes the difference
"""
