"""One HTML file with its style and script inside."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from lexchain.reports.sheets import points, seconds
from lexchain.runtime.files import atomic_write

TEMPLATES = Path(__file__).with_name("templates")


def write_page(path: Path, template: str, **content: Any) -> None:
    """Every value is escaped. As a second guard, the page's policy lets only its own script run."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"points": points, "seconds": seconds, "thousands": "{:,.10g}".format}
    script, style = ((TEMPLATES / name).read_text("utf-8") for name in ("page.js", "page.css"))
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    html = environment.get_template(template).render(content, script=script, script_hash=script_hash, style=style)
    with atomic_write(path) as file:
        file.write(html.encode(errors="replace"))
