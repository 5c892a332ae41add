"""Which outputs report the same error. The outputs are model-written, after the tools' formats."""

import itertools

import pytest

from carpeos.app.context.lesson_reminder import best_for
from carpeos.domain.policies.error_messages import messages_in
from carpeos.domain.policies.failures import reads_as_failure, telling_lines

TRACE = 'Traceback (most recent call last):\n  File "{}", line 3, in <module>\n    raise error\n{}'
NPM = "npm error code {0}\nnpm error {0} {1}\nnpm error A complete log of this run can be found in: /tmp/{2}.log"
RUST = "   Compiling shop v0.1.0\n{}\n  --> src/{}:12:9\n   |\nerror: could not compile `shop` due to 1 previous error"
PYTEST = (
    "    def test_{0}():\n>       run()\nE   {1}\n\nFAILED tests/test_{0}.py::test_{0} - {1}\n=== 1 failed in 0.2s ==="
)
ESLINT = "/shop/src/{}\n  12:7  error  {}\n\n✖ 1 problem (1 error, 0 warnings)"
PORT = "Error: listen EADDRINUSE: address already in use :::{}\n    at Server.setupListenHandle (node:net:1872:16)"
PUSH = "To example.com:acme/shop.git\n ! [rejected]  {0} -> {0} ({1})\nerror: failed to push some refs to 'shop.git'"
MAVEN = (
    "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal org.example:plugin:3.1:run (default) on project {}: {}\n"
    "[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch."
)
LINKER = "/usr/bin/ld: {}\ncollect2: error: ld returned 1 exit status"
GEM = "*** extconf.rb failed ***\nAn error occurred while installing {} ({}), and Bundler cannot continue."
RSPEC = "{}\n0 examples, 0 failures, 1 error occurred outside of examples"
LARAVEL = "   Illuminate\\Database\\QueryException\n\n  SQLSTATE[{}"

# Each pair is one error twice, and no two pairs are the same error.
PAIRS = [
    tuple(TRACE.format(file, "ModuleNotFoundError: No module named 'yaml'") for file in ("a.py", "b.py")),
    tuple(TRACE.format(file, "ModuleNotFoundError: No module named 'numpy'") for file in ("a.py", "b.py")),
    tuple(TRACE.format(file, "KeyError: 'DATABASE_URL'") for file in ("a.py", "b.py")),
    tuple(TRACE.format(file, "KeyError: 'price'") for file in ("a.py", "b.py")),
    tuple(PYTEST.format(name, "RuntimeError: Event loop is closed") for name in ("cart", "tax")),
    tuple(PYTEST.format(name, "sqlite3.OperationalError: database is locked") for name in ("cart", "tax")),
    tuple(PYTEST.format(name, "sqlite3.OperationalError: no such table: orders") for name in ("cart", "tax")),
    (PYTEST.format("cart", "assert 3 == 4"), PYTEST.format("cart", "assert 3 == 4")),
    (PYTEST.format("tax", "assert 7 == 9"), PYTEST.format("tax", "assert 7 == 9")),
    ("error: externally-managed-environment\n\n× This environment is externally managed",) * 2,
    tuple(NPM.format("ERESOLVE", "unable to resolve dependency tree", log) for log in "ab"),
    tuple(NPM.format("EACCES", f"permission denied, mkdir '/usr/lib/{name}'", name) for name in ("tsx", "serve")),
    (PORT.format(3000), PORT.format(3001)),
    tuple(
        ESLINT.format(f, "Unexpected any. Specify a different type  @typescript-eslint/no-explicit-any") for f in "ab"
    ),
    tuple(ESLINT.format("a.ts", f"'{name}' is defined but never used  no-unused-vars") for name in ("rows", "cart")),
    tuple(f"src/{name}.ts(3,21): error TS2307: Cannot find module '@/db' or its type declarations." for name in "ab"),
    tuple(f"src/{name}.ts(3,21): error TS2307: Cannot find module 'zod' or its type declarations." for name in "ab"),
    tuple(f"src/a.ts(9,2): error TS18048: '{name}' is possibly 'undefined'." for name in ("user", "cart.total")),
    tuple(
        RUST.format(f"error[E0502]: cannot borrow `{name}` as mutable because it is also borrowed as immutable", "a.rs")
        for name in ("rows", "self.cart")
    ),
    tuple(RUST.format(f"error[E0382]: borrow of moved value: `{name}`", "b.rs") for name in ("rows", "name")),
    tuple(RUST.format("error: linker `cc` not found", file) for file in ("a.rs", "b.rs")),
    tuple(f"shop/{name}.py:4: error: Function is missing a return type annotation  [no-untyped-def]" for name in "ab"),
    ("shop/a.py:4:89: E501 Line too long (97 > 88)\nFound 1 error.", "shop/b.py:71:89: E501 Line too long (120 > 88)"),
    ("bash: line 1: pytest: command not found", "/bin/bash: pytest: command not found"),
    ("bash: line 1: yarn: command not found", "zsh: command not found: yarn"),
    ("Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?",) * 2,
    tuple(f"Error response from daemon: Bind for 0.0.0.0:{port} failed: port is already allocated" for port in (1, 22)),
    (PUSH.format("main", "fetch first"), PUSH.format("refunds", "fetch first")),
    tuple(f"fatal: The current branch {name} has no upstream branch." for name in ("refunds", "fix/tax")),
    tuple(f"Error: Error acquiring the state lock\n  ID: {an_id}" for an_id in ("1f3a", "77b0")),
    tuple(f'psql: error: FATAL:  password authentication failed for user "{user}"' for user in ("app", "shop")),
    ("[ERROR] Failed to execute goal on project shop: invalid target release: 21\n[INFO] BUILD FAILURE",) * 2,
    ("Makefile:12: *** missing separator.  Stop.", "Makefile:40: *** missing separator.  Stop."),
    ("unknown flag: --stat", "unknown flag: --stat\nUsage:  gh pr diff"),
    ("unknown flag: --json", "unknown flag: --json"),
    tuple(f'sed: 1: "{file}": invalid command code {file[0]}' for file in ("src/a.py", "notes.md")),
    tuple(MAVEN.format(name, "Fatal error compiling: release version 21 not supported") for name in ("api", "core")),
    tuple(MAVEN.format(name, "There are test failures.") for name in ("api", "core")),
    tuple(LINKER.format(f"{name}.o: undefined reference to `pthread_create'") for name in "ab"),
    tuple(LINKER.format(f"{name}.o: undefined reference to `deflate'") for name in "ab"),
    *((GEM.format(name, "1.5.4"), GEM.format(name, "1.5.6")) for name in ("pg", "mysql2")),
    *((RSPEC.format(name),) * 2 for name in ("ActiveRecord::PendingMigrationError:", "Zeitwerk::NameError:")),
    *((LARAVEL.format(text),) * 2 for text in ("HY000] [2002] Connection refused", "42S22]: Column not found")),
    *((f"Error in library({name}) : there is no package called ‘{name}’",) * 2 for name in ("sf", "dplyr")),
    *(
        tuple(f"error: failed to run custom build command for `{name} v0.9.{n}`" for n in (2, 4))
        for name in ("openssl-sys", "prost-build")
    ),
    tuple(f"/gems/a.rb:{n}:in `load': Could not find nokogiri-1.16.{n} (Bundler::GemNotFound)" for n in (1, 2)),
    ("╷\n│ Error: Backend initialization required\n╵",) * 2,
    tuple(f"PHP Fatal error:  Allowed memory size of {n} bytes exhausted" for n in (128, 256)),
    tuple(f"/shop/{name}.csproj : error NU1301: Unable to load the service index" for name in "ab"),
]


def errors_in(output):
    return [message.line for message in messages_in(telling_lines(output))]


@pytest.mark.parametrize(("first", "again"), PAIRS)
def test_an_error_is_known_again_also_when_its_exit_code_is_hidden(first, again):
    assert best_for(again, [errors_in(first)]) == 0
    assert best_for(f"Any idea why I get this?\n\n{again}", [errors_in(first)]) == 0
    assert reads_as_failure("make | tail", again)


def test_no_error_is_taken_for_another():
    assert [
        (one, other)
        for (one, _), (_, other) in itertools.permutations(PAIRS, 2)
        if best_for(other, [errors_in(one)]) == 0
    ] == []
