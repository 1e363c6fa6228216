"""Coding a whole file: people teach a model, and audit it, until its answers can be promised."""

from lexchain.tasks.coding.project import Project
from lexchain.tasks.coding.store import NotSaved

__all__ = ["NotSaved", "Project"]
