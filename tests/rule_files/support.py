import json

CONFIRMED = ("--decided-by", "human", "--human-confirmed")


def write(folder, path, text):
    file = folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def commit(machine, message="Change"):
    machine.git(machine.cwd, "add", "-A")
    machine.git(machine.cwd, "commit", "-m", message)


def problems(machine, **options):
    done = machine.run("check", "--json", **options)
    found = json.loads(done.stdout)["problems"]
    assert done.returncode == (1 if found else 0)
    return found


def lines(machine, **options):
    """The statements of the followed files that are in force, with their records."""
    return {each.statement: each for each in machine.open(**options).list(include_files=True) if each.source.path}
