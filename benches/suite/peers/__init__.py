"""The same jobs in other tools, each written to be quick. A missing tool skips its jobs."""
