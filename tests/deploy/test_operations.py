"""What docs/operations.md tells an operator to use exists."""

import re
import subprocess
import urllib.request

from support import wire

PAGE = (wire.ROOT / "docs/operations.md").read_text()
RULES = wire.ROOT / "docker/alerts.yaml"


def test_the_alerts_use_only_metrics_and_labels_that_the_server_has(tmp_path):
    with wire.Server("--record", tmp_path, http=True) as server:
        metrics = urllib.request.urlopen(f"http://{server.http}/metrics").read().decode()
    rules = RULES.read_text()
    names = re.findall(r"\b(?:collide|process)_\w+", rules)
    assert names and set(names) <= set(re.findall(r"^\w+", metrics, re.M))
    for label, values in re.findall(r'(le|code|command|reason)=~?"(.*?)"', rules):
        for value in values.split("|"):
            assert f'{label}="{value}"' in metrics


def test_the_page_explains_each_alert():
    alerts = re.findall(r"alert: (\w+)", RULES.read_text())
    assert alerts == re.findall(r"^\| `(Collide\w+)`", PAGE, re.M)


def test_the_sizing_command_runs():
    [command] = re.findall(r"^collide bench .*", PAGE, re.M)
    subprocess.run([wire.COLLIDE, *command.split()[1:]], check=True)
