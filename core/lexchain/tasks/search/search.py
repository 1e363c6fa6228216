"""A search, from the training rows to a choice."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lexchain.contracts import calls
from lexchain.data.dataset import Dataset
from lexchain.data.splits import subsample
from lexchain.errors import LexchainError
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime.notices import without_notices
from lexchain.tasks.search.blend import blended
from lexchain.tasks.search.candidates import Candidate
from lexchain.tasks.search.choice import Choice
from lexchain.tasks.search.effort import Effort
from lexchain.tasks.search.encoders import Encoder
from lexchain.tasks.search.heats import Heats
from lexchain.tasks.search.language import language_of
from lexchain.tasks.search.race import challenge, race, standings
from lexchain.tasks.search.validation import Validation
from lexchain.validation.engine import Engine, is_costly

#: With fewer rows to score, no chain can prove much, and an encoder is the better guess.
FEW_ROWS = 100
#: A costly chain, and the winner that it is compared with, learn from this many rows at most.
COSTLY_ROWS = 2_500


@dataclass(eq=False)
class Search:
    """Checked candidates. `fitting.train` calls it with the training rows, and `choice` keeps the result."""

    registry: Registry
    listed: list[Candidate]
    effort: Effort
    seed: int
    #: The classifier that joins the leaders', or None for no blending.
    blend: str | None = None
    choice: Choice | None = None

    @property
    def candidates(self) -> list[Chain]:
        return list(dict.fromkeys(candidate.chain for candidate in self.listed))

    def files(self, registry: Registry) -> list[Path]:
        return [file for chain in self.candidates for file in chain.files(registry)]

    def __call__(self, rows: Dataset) -> Chain:
        self.choice = self.run(rows)
        return self.choice.chain

    def run(self, rows: Dataset) -> Choice:
        preprocessor = Preprocessor.of(self.candidates[0], self.registry, self.seed)
        encoder_of: dict[Chain, Encoder | None] = {}
        for candidate in self._suited(rows, preprocessor):
            encoder_of.setdefault(candidate.chain, candidate.encoder)
        validation = Validation.of(rows, preprocessor, self.effort, self.seed)
        chains, is_few = list(encoder_of), validation.scored.sum() < FEW_ROWS
        first = next((chain for chain in chains if is_few and encoder_of[chain]), chains[0])
        costly = [chain for chain in chains if chain != first and is_costly(chain, self.registry)]
        cheap = list(dict.fromkeys([first, *(chain for chain in chains if chain not in costly)]))

        engine = Engine(self.registry, validation.rows, self.seed, ranks_only=True)
        splits = validation.splits(self.effort.rounds, self.seed)
        heats = Heats(engine, splits, validation.units)
        blend = partial(blended, self.registry, self.blend) if self.blend else None
        # Notices about chains that the user never named would mislead. The winner's come when it is trained.
        with without_notices():
            ranking = standings(heats, *race(heats, cheap, blend))
            best = next(filter(None, (encoder_of.get(entry.chain) for entry in ranking)), None)
            if costly := [chain for chain in costly if best is None or encoder_of[chain] in (None, best)]:
                holder = ranking[0].chain
                # `blended` leaves out a chain that it cannot join to the holder, which then runs alone.
                rivals = [mixed if blend and (mixed := blend([holder, own])) != holder else own for own in costly]
                small = [subsample(split, validation.rows.strata, COSTLY_ROWS, self.seed) for split in splits[:1]]
                ranking = challenge(Heats(engine, small, validation.units), ranking, list(dict.fromkeys(rivals)))
        return Choice(ranking[0].chain, ranking, len(validation.rows), heats.metric)

    def _suited(self, rows: Dataset, preprocessor: Preprocessor) -> list[Candidate]:
        """The candidates for the rows' language. An encoder that cannot be had is an error, unless it was picked."""
        asked = {need for each in self.listed for need in (each.language, each.encoder and each.encoder.language)}
        languages = (None, language_of(rows.texts) if any(asked) else None)
        suited = [candidate for candidate in self.listed if candidate.language in languages]
        encoders = [e for e in dict.fromkeys(each.encoder for each in suited) if e and e.language in languages]
        failures: dict[Encoder, LexchainError] = {}
        for encoder in encoders:
            try:
                plugin = self.registry.create("representation", encoder.spec)
                calls.fit_transform(plugin, preprocessor([max(rows.texts, key=len)]), np.zeros(1, int))
            except LexchainError as error:
                failures[encoder] = error
                if not encoder.language or len(failures) == len(encoders):
                    raise
        for encoder, failure in failures.items():
            logging.getLogger("lexchain").warning(f"The search goes on without {encoder.spec}. {failure}")
        working = [None, *(encoder for encoder in encoders if encoder not in failures)]
        if not (suited := [candidate for candidate in suited if candidate.encoder in working]):
            raise LexchainError("No candidate is meant for the language of these texts. Add one without a `language`.")
        return suited
