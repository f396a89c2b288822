"""The papermill plug-in of the scaup kernel. The kernel itself is the `scaup` program."""
