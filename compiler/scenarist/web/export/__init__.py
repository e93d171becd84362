"""A game as one file: the table's page, the Python that answers it, and Pyodide to run that."""
