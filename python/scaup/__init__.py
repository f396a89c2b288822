"""The papermill and nbconvert plug-ins of the scaup kernel. The kernel itself is the `scaup` program."""
