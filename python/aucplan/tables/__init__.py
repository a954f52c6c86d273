"""From the tables that researchers keep to the arrays that the engine takes."""
