-- The whole database, because WordPress's tables do not exist yet when this runs.
CREATE USER 'reader'@'%' IDENTIFIED BY 'reader';
GRANT SELECT ON wordpress.* TO 'reader'@'%';
