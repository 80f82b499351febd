-- A user that can read what an audit needs, and nothing else: no wp_users, and no writes.
-- Run it as an administrator, in the site's database.
--
-- Put a quoted password in place of <password>; until then the script stops at its first
-- statement. Change 'localhost' if qwsync connects from another machine.

CREATE USER 'qwsync'@'localhost' IDENTIFIED BY <password>;

GRANT SELECT ON wp_posts                   TO 'qwsync'@'localhost';
GRANT SELECT ON wp_postmeta                TO 'qwsync'@'localhost';
GRANT SELECT ON wp_terms                   TO 'qwsync'@'localhost';
GRANT SELECT ON wp_term_taxonomy           TO 'qwsync'@'localhost';
GRANT SELECT ON wp_term_relationships      TO 'qwsync'@'localhost';
GRANT SELECT ON wp_qwizz_question_index    TO 'qwsync'@'localhost';
GRANT SELECT ON wp_qwizz_question_subjects TO 'qwsync'@'localhost';

-- For the site's home URL. Other plugins keep API keys here, so guard this user's password.
GRANT SELECT ON wp_options                 TO 'qwsync'@'localhost';
