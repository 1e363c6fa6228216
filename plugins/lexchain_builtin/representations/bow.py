from typing import TYPE_CHECKING

from lexchain_builtin.representations._terms import Terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Bow(Terms):
    """Bag of words: how often each stem occurs.

    ngrams: also count runs of up to this many stems.
    min_df: drop terms that occur in fewer training texts than this.
    binary: presence in place of counts.
    """

    binary: bool = False

    def weigh(self, counts: "csr_array") -> "csr_array":
        if self.binary:
            counts.data[:] = 1
        return counts
