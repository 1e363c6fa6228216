"""Workbooks: xlsx in and out, and ods and xls in."""
