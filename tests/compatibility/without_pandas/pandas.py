"""The package does not need pandas, but Arrow loads it wherever it is installed, which costs a second a process."""

raise ImportError("pandas is hidden from these tests")
