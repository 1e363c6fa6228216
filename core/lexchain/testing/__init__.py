"""The conformance kit: does a plugin keep the contract of its kind?"""

from lexchain.testing.running import Result, check, run_checks

__all__ = ["Result", "check", "run_checks"]
