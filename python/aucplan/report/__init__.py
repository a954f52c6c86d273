"""Offline HTML reports and their figures. They only show results."""
