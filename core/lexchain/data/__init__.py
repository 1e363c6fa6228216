"""The types that everything passes around: texts, labels, rows, words and matrices."""
