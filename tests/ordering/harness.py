import json
import os
import subprocess


def answers(statements, **tables):
    """The rows of each statement, as text, from one session on three threads."""
    command = [os.environ["GRAFT"], "sql", "--format", "json", "--threads", "3"]
    for name, path in tables.items():
        command += ["--table", f"{name}={path}"]
    script = ";\n".join(statements)
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr
    return [json.loads(line)["rows"] for line in done.stdout.splitlines()]
