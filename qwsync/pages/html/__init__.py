"""The audit as one HTML file. Modules here work out what templates/html/ draws."""
