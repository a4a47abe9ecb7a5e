"""Opens a report in Chromium and asks it a question."""

import html
import json
import os
import re
import subprocess
from base64 import b64encode
from hashlib import sha256

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update "
    "disable-sync dump-dom"
)


def ask(chromium, report, folder, question):
    """The value of the JavaScript function body `question`. The page's own script must still pass its policy."""
    probe = f"onload = () => document.title = JSON.stringify((() => {{ {question} }})())"
    allowed = f"'sha256-{b64encode(sha256(probe.encode()).digest()).decode()}'"
    page = report.read_text(encoding="utf-8")
    if "script-src" in page:
        page = page.replace("script-src", f"script-src {allowed}", 1)
    else:
        page = page.replace("default-src", f"script-src {allowed}; default-src", 1)
    (folder / "probe.html").write_text(f"{page}<script>{probe}</script>", encoding="utf-8")
    flags = FLAGS.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *(f"--{flag}" for flag in flags), f"--user-data-dir={folder}/profile"]
    dom = subprocess.run(
        [*command, (folder / "probe.html").as_uri()], capture_output=True, timeout=120
    ).stdout
    return json.loads(html.unescape(re.search(r"<title>(.*?)</title>", dom.decode())[1]))
