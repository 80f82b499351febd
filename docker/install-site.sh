#!/bin/sh
# Installs WordPress and the stand-in. Runs in the cli container, and is safe to run again.
set -eu

if ! wp core is-installed; then
    wp core install --url=http://localhost:8080 --title="Test bench" \
        --admin_user=admin --admin_email=admin@bench.example --skip-email
fi
cp -R /opt/quizwizz-standin wp-content/plugins/
wp plugin activate quizwizz-standin
