"""A site read straight from MySQL or MariaDB."""
