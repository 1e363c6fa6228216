"""The coding page: plain files in `static`, and the calls that they make to a `Project`."""

from lexchain.web.coding.app import coding_app, link_to

__all__ = ["coding_app", "link_to"]
