import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.wordpress.process import describe, redact

PLACES = [
    "MYSQL_PWD={} wp",
    "DB_PASSWORD='{}' wp",
    'docker compose run -T -e WORDPRESS_DB_PASSWORD="{}" cli wp',
    "wp --dbpass={}",
    "tool --api-token {} wp",
    "sshpass -p {} ssh host wp",
    "mysql -p{} && wp",
    "curl -u ann:{} example && wp",
    "DATABASE_URL=mysql://ann:{}@db/quiz wp",
    "echo {} | sudo -S true && wp",
]


@pytest.mark.parametrize("place", PLACES)
@given(tail=st.text("abcXYZ019_.+/=@:!%", max_size=12))
def test_a_secret_is_hidden_in_the_command_and_in_what_it_printed(place, tail):
    secret = f"s3cr{tail}"
    command = place.format(secret)
    assert redact(command) == place.format("***").replace("'", "").replace('"', "")
    assert redact(f"denied for {secret} here", command) == "denied for *** here"


def test_a_quoted_secret_is_hidden_whole():
    command = "DB_PASSWORD='two words; more' wp"
    assert redact(command) == "DB_PASSWORD=*** wp"
    assert redact("bad: two words; more", command) == "bad: ***"


@pytest.mark.parametrize(
    "command",
    [
        "wp --path=/srv/site --skip-plugins",
        "cd ~/site && sudo docker compose run --rm -T cli wp",
        "docker exec -i -u 33:33 site wp",
        "docker compose -p quiz run -T cli wp",
        "sudo -u www-data wp --url=https://quiz.example:8443",
    ],
)
def test_an_ordinary_command_is_shown_as_it_is(command):
    assert redact(command) == command


def test_a_destination_is_shown_without_a_password():
    assert describe("wp", "ann@host:2222") == "ssh ann@host:2222 wp"
    assert describe("wp", "ann:s3cret@host") == "ssh ann:***@host wp"
