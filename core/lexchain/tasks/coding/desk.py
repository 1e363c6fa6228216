"""Who holds which answer. One that was handed out stays for people to code: they may have seen a suggestion."""

import time
from collections import Counter

import numpy as np

from lexchain.tasks.coding.ledger import Ledger
from lexchain.tasks.coding.strategy import Strategy

#: How long a coder keeps a task that is on a screen, and one that is in a sheet.
SCREEN_SECONDS, SHEET_SECONDS = 15 * 60, 14 * 24 * 3600


def deal(ledger: Ledger, strategy: Strategy, count: int, coder: str, *, on_sheet: bool = False) -> list[int]:
    """The coder's own tasks, then those that others gave up, then new ones, and only then those that were skipped."""
    now, skipped, is_promised, owed = time.time(), ledger.skipped[coder], ledger.is_promised, ledger.owed
    leases = ledger.store.sql.execute("select answer, coder, until from leases order by since").fetchall()
    taken = np.zeros(len(ledger.coded), bool)
    taken[[answer for answer, _, _ in leases]] = True
    leases = [lease for lease in leases if owed[lease[0]] or not is_promised]
    own = [answer for answer, holder, until in leases if holder == coder and until > now]
    free = [answer for answer, _, until in leases if until <= now]
    dealt = [*own, *(answer for answer in free if answer not in skipped)][:count]
    if len(dealt) < count and not is_promised:
        dealt += strategy.hand_out(count - len(dealt), taken, in_bulk=on_sheet)
    dealt = dealt or free[:count]
    if not dealt and not is_promised:
        # Others hold what may be the last draws. They may be away, and more draws can pass the audit without them.
        dealt = strategy.draw(1, taken)
    for answer in dealt:
        hold(ledger, answer, coder, now + (SHEET_SECONDS if on_sheet else SCREEN_SECONDS))
    return dealt


def hold(ledger: Ledger, answer: int, coder: str, until: float, *, first: bool = False) -> None:
    place = "coalesce(min(since), 0) - 1" if first else "coalesce(max(since), 0) + 1"
    ledger.store.sql.execute(
        f"insert into leases values (?, ?, (select {place} from leases), ?) on conflict (answer) do update set "
        "since = iif(coder = excluded.coder and until > 0 and not ?, since, excluded.since), "
        "coder = excluded.coder, until = max(excluded.until, iif(coder = excluded.coder, until, 0))",
        [answer, coder, until, first],
    )


def let_go(ledger: Ledger, coder: str, answers: list[int] | None = None) -> int:
    """Free some of a coder's tasks, or all, for anyone."""
    query = "update leases set until = 0 where coder = ? and until > 0 and answer = coalesce(?, answer)"
    return ledger.store.sql.executemany(query, [(coder, a) for a in ([None] if answers is None else answers)]).rowcount


def finish(ledger: Ledger, answer: int) -> None:
    ledger.store.sql.execute("delete from leases where answer = ?", [answer])


def held(ledger: Ledger) -> dict[str, int]:
    leases = ledger.store.sql.execute("select answer, coder from leases where until > ?", [time.time()]).fetchall()
    wanted = ledger.owed if ledger.is_promised else ~ledger.coded
    return dict(Counter(coder for answer, coder in leases if wanted[answer]))
