from typing import final

__version__: str

# Interrupting

@final
class Cancel:
    def set(self) -> None: ...
    def is_set(self) -> bool: ...

# Ranking

# Sources and trials

# Classifiers

# Dials
