"""Time lexchain beside scikit-learn, fastText and NLTK, and write the tables of docs/benchmarks/speed.md."""

import logging
import tempfile
from pathlib import Path

from common import parser, write_section
from timing import breadth, classes, commands, jobs, scale

SECTIONS = {
    "jobs": jobs.measure,
    "commands": commands.measure,
    "scale": scale.measure,
    "classes": classes.measure,
    "plugins": breadth.measure_plugins,
    "formats": breadth.measure_commands,
}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    arguments = options.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for section in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            write_section("speed.md", section, SECTIONS[section](arguments.data, Path(scratch)))
