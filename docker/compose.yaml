# A throwaway bench with the stand-in plugin. Its passwords are public: never use it for a real site.
name: qwsync-bench

x-site: &site
  environment:
    WORDPRESS_DB_HOST: db
    WORDPRESS_DB_NAME: wordpress
    WORDPRESS_DB_USER: wordpress
    WORDPRESS_DB_PASSWORD: wordpress
  volumes:
    - site:/var/www/html
    - ./quizwizz-standin:/opt/quizwizz-standin:ro
    - ./install-site.sh:/opt/install-site.sh:ro

services:
  db:
    image: mariadb:10.11
    environment:
      MARIADB_RANDOM_ROOT_PASSWORD: "1"
      MARIADB_DATABASE: wordpress
      MARIADB_USER: wordpress
      MARIADB_PASSWORD: wordpress
    volumes:
      - database:/var/lib/mysql
      - ./reader.sql:/docker-entrypoint-initdb.d/reader.sql:ro
    ports:
      - 127.0.0.1:33306:3306
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 2s
      retries: 60

  wordpress:
    <<: *site
    image: wordpress:php8.2-apache
    ports:
      - 127.0.0.1:8080:80
    depends_on:
      db: {condition: service_healthy}
    healthcheck:
      # The image writes this file once it has copied WordPress into the volume.
      test: [CMD, test, -s, /var/www/html/wp-config.php]
      interval: 2s
      retries: 60

  cli:
    <<: *site
    image: wordpress:cli-php8.2
    profiles: [tools]
    # The site's files belong to Debian's www-data; this image's own is Alpine's, uid 82.
    user: "33:33"
    depends_on:
      wordpress: {condition: service_healthy}

  qwsync:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    profiles: [tools]
    environment:
      QWSYNC_DB_PASSWORD: reader
    depends_on:
      db: {condition: service_healthy}

volumes:
  database:
  site:
