"""What can be checked of the compose stack without a container engine."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from core.config import load_settings
from state.host import programs
from workers import embedded

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def compose():
    program = programs.environment("docker-compose", ["docker-compose"]) / "bin" / "docker-compose"

    def config(**environ):
        command = [program, "--env-file", "env.example", "--profile", "*", "config", "--format", "json"]
        return subprocess.run(command, cwd=ROOT / "temporal", env=environ, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def services(compose):
    done = compose(DB_PASSWORD="chosen-by-the-test", STRIX_TIME_ZONE="Europe/Berlin")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_it_will_not_start_without_a_database_password(compose):
    done = compose(STRIX_TIME_ZONE="Europe/Berlin")
    assert done.returncode and "set DB_PASSWORD" in done.stderr


def test_it_will_not_start_without_a_time_zone(compose):
    done = compose(DB_PASSWORD="chosen-by-the-test")
    assert done.returncode and "set STRIX_TIME_ZONE" in done.stderr


def test_only_strix_can_use_temporals_http_port(services):
    tuning = yaml.safe_load((ROOT / "temporal" / "tuning.yaml").read_text())
    [allowed] = tuning["frontend.httpAllowedHosts"][0]["value"]
    assert services["strix"]["environment"]["STRIX_TEMPORAL_HTTP_URL"] == f"http://{allowed}"
    assert allowed == f"temporal:{services['temporal']['environment']['FRONTEND_HTTP_PORT']}"
    assert [port["target"] for port in services["temporal"]["ports"]] == [7233]
    assert not any("temporalio/ui" in service.get("image", "") for service in services.values())


def test_images_are_pinned_ports_are_on_loopback_and_mounts_exist(services):
    for name, service in services.items():
        assert name == "strix" or re.search(r":\d+\.\d+", service["image"]), name
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}, name
        assert all(Path(v["source"]).exists() for v in service.get("volumes", []) if v["type"] == "bind"), (
            name
        )
    assert services["schema"]["image"].split(":")[1] == services["temporal"]["image"].split(":")[1]


def test_what_runs_on_is_restarted_and_checked(services):
    lasting = {name for name, service in services.items() if service["restart"] == "unless-stopped"}
    assert set(services) - lasting == {"schema", "namespace"}
    assert {name for name in lasting if "healthcheck" not in services[name]} == {"strix"}
    assert re.search(r"(?ms)^USER strix$.*^HEALTHCHECK", (ROOT / "Dockerfile").read_text())


def test_strix_is_given_settings_that_it_accepts_and_no_database_password(services, tmp_path):
    environment = services["strix"]["environment"]
    assert "chosen-by-the-test" not in environment.values()
    example = (ROOT / "temporal" / "env.example").read_text()
    (tmp_path / ".env").write_text(re.sub(r"(?m)^# (?=[A-Z_]+=)", "", example))
    assert load_settings(tmp_path, environment).problems == ()


@pytest.mark.offline
def test_the_image_gets_every_package_of_the_wheel():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    let_in = re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text())
    assert set(build["targets"]["wheel"]["packages"]) <= set(let_in)


@pytest.mark.offline
def test_the_tuning_is_what_the_embedded_server_is_tested_with():
    tuning = yaml.safe_load((ROOT / "temporal" / "tuning.yaml").read_text())
    del tuning["frontend.httpAllowedHosts"]
    assert tuning == {key: [{"value": embedded.TUNING[key]}] for key in tuning}
