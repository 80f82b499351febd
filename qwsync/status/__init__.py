"""The folder of status pages, with its history and recommendations."""
