"""Static checks of docker/. Nothing here builds an image or starts a container."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.site.downloads import CACHE

DOCKER = needs.PROJECT / "docker"


@pytest.fixture(scope="module")
def services():
    cached = CACHE / "compose" / "bin" / "docker-compose"
    compose = cached if cached.exists() else needs.program("docker-compose")
    command = [compose, "-f", DOCKER / "compose.yaml", "--profile=tools", "config", "--format=json"]
    return json.loads(subprocess.check_output(command))["services"]


def test_compose_names_only_files_that_exist(services):
    volumes = [volume for service in services.values() for volume in service.get("volumes", [])]
    paths = [Path(volume["source"]) for volume in volumes if volume["type"] == "bind"]
    assert DOCKER / "quizwizz-standin" in paths
    build = services["qwsync"]["build"]
    paths.append(Path(build["context"], build["dockerfile"]))
    assert [path for path in paths if not path.exists()] == []


def test_ports_listen_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port.get("host_ip") for port in ports} == {"127.0.0.1"}


@pytest.mark.parametrize("name", ["wordpress", "cli"])
def test_wordpress_has_the_databases_login(services, name):
    site, database = services[name]["environment"], services["db"]["environment"]
    assert site["WORDPRESS_DB_HOST"] == "db"
    for ours, theirs in (("NAME", "DATABASE"), ("USER", "USER"), ("PASSWORD", "PASSWORD")):
        assert site[f"WORDPRESS_DB_{ours}"] == database[f"MARIADB_{theirs}"]


def test_the_readme_runs_services_that_exist(services):
    named = re.findall(r"compose run --rm (?:-T )?(\w+)", (DOCKER / "README.md").read_text())
    assert set(named) == {name for name, service in services.items() if "profiles" in service}


def test_the_image_gets_all_that_the_package_is_built_from():
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", (DOCKER / "Dockerfile").read_text(), re.M)
    copied = {source for sources in copies for source in sources.split()}
    config = tomllib.loads((needs.PROJECT / "pyproject.toml").read_text())
    packages = config["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert {"pyproject.toml", config["project"]["readme"], *packages} <= copied
    let_through = (DOCKER / "Dockerfile.dockerignore").read_text().splitlines()
    for source in copied:
        assert (needs.PROJECT / source).exists()
        assert f"!{source}" in let_through


@pytest.mark.parametrize("path", sorted(DOCKER.rglob("*.php")), ids=lambda path: path.name)
def test_php_parses(path):
    assert subprocess.run([needs.program("php"), "-l", path]).returncode == 0


def test_the_install_script_parses():
    assert subprocess.run(["sh", "-n", DOCKER / "install-site.sh"]).returncode == 0
