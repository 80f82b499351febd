"""An audit or a plan as one HTML file. Modules here work out what templates/html/ draws."""
