"""The tables by which a rule's words become commands and paths."""

PROGRAMS = frozenset(
    """
    git gh glab hg svn jj npm npx pnpm pnpx yarn bun bunx deno corepack nvm tsc tsx ts-node jest vitest mocha eslint
    prettier biome webpack vite turbo nx lerna prisma drizzle-kit knex sequelize typeorm playwright cypress
    storybook changeset ng expo eas pod fastlane xcodebuild xcrun adb flutter dart pip pip3 pipx pipenv poetry uv
    uvx conda mamba pdm twine tox nox pytest mypy pyright ruff flake8 pylint isort yapf autopep8 alembic
    django-admin manage.py jupyter virtualenv pyenv pre-commit dvc dbt airflow celery uvicorn gunicorn cargo rustup
    rustfmt rustc gofmt goimports gofumpt golangci-lint goreleaser mvn mvnw gradle gradlew sbt bazel cmake ctest
    ninja meson gcc clang clang-format dotnet nuget msbuild composer artisan phpunit wp drush rake rspec rubocop mix
    iex cabal docker docker-compose podman kubectl helm helmfile kustomize minikube k9s argocd flux terraform tofu
    terragrunt pulumi cdk sam sls ansible ansible-playbook packer vagrant aws gcloud gsutil bq az doctl heroku
    vercel netlify flyctl wrangler firebase supabase kamal psql pg_dump pg_restore dropdb createdb mysql mysqldump
    sqlite3 mongosh redis-cli flyway liquibase sqlx diesel goose sudo su ssh scp rsync curl wget chmod chown rm
    rmdir mv cp dd mkfs sed awk grep rg fd pkill killall systemctl launchctl crontab reboot shutdown brew apt
    apt-get yum dnf pacman apk choco winget nix nix-env mise asdf tmux vim nano printenv nohup xargs ngrok openssl
    gpg sops protoc buf hugo jekyll mkdocs pm2 nodemon sbatch srun iptables ufw lsof perl husky unittest kubectx
    """.split()
)
EVERYDAY_PROGRAMS = frozenset(
    """
    make just task go node python python3 ruby php java swift rails bundle gem black find cat kill sleep echo cd
    eval env source open next fly railway serverless cap vault stripe stack tail head less watch service hatch bash
    sh
    """.split()
)
"""Also words, or names of languages. One is a command only after a verb such as "run", or before a subcommand."""
TOO_COMMON_ALONE = frozenset(
    "git go java swift rails ruby php bash sh next stripe source open service stack task".split()
)
SUBCOMMANDS = frozenset(
    """
    install uninstall add get mod test build run exec clean distclean deploy release publish push update upgrade fmt
    vet generate migrate dev start serve server console reset destroy lint format all prod seed nuke tidy work
    restart stop delete apply edit patch scale
    """.split()
)
ROUTINE = frozenset(
    {
        "git",
        "git commit",
        "git push",
        "git add",
        "git merge",
        "git pull",
        "git checkout",
        "gh pr create",
        "rm",
        "commit",
    }
)
"""Done all day. A rule that bans one under a condition that the guard cannot see is left to the brief."""

ENDS_A_COMMAND = frozenset(
    """
    a about again against all alone an and any anymore anything anywhere are around as at automatically be behind by
    can cli profile charts chart containers version versions scripts directly command commands cmd does during
    either else etc even ever every everything first for from has here in inside instead into is it its itself just
    like local me my myself no nor not now of off on onto or our out outside over period please pls plz repo since
    so stuff things something packages dependencies deps files resources changes than thanks that the them then
    there these this those though through thx to too under until using via was will with within yet you your
    yourself anyway whatsoever today lol ok okay en de del la el los las con para por nunca aquí aqui y o ni ou et
    dans sur pour avec ici du des le les no na em com und oder im auf mit für hier aus mehr verwenden benutzen
    nutzen ausführen machen laufen bitte gebruiken pas jamais
    """.split()
)

LOOKING = "* get|list|ls|describe|logs|log|plan|show|status|top|diff"
ONLY_LOOKS = {
    "git stash": ("git stash list|show",),
    "git config": ("git config --get|--list|-l|--get-regexp", "git config user.*|core.*|remote.* $"),
    "git tag": ("git tag $", "git tag -l|--list|--contains|--points-at"),
    "git branch": ("git branch $",),
    "git worktree": ("git worktree list",),
    "git submodule": ("git submodule status",),
}
"""The forms of a command that change nothing, which a rule against it does not mean."""

# The program that runs others, and those that people mean by "always go through it".
WRAPS = {
    "bundle exec": "rspec rubocop rake rails",
    "uv run": "python pytest mypy ruff",
    "poetry run": "python pytest mypy ruff",
    "pipenv run": "python pytest",
    "pdm run": "python pytest",
    "gradlew": "gradle",
    "mvnw": "mvn",
    "fvm": "flutter dart",
    "python3": "python",
    "docker compose": "docker-compose",
}
TOOL_FAMILIES = (
    "node packages",
    "python packages",
    "js tests",
    "python tests",
    "browser tests",
    "js formatter",
    "python formatter",
    "python linter",
    "type checker",
    "jvm build",
    "containers",
)
"""The families of `rivals` whose members are programs."""
PROGRAM_OF = {"maven": "mvn", "bundler": "bundle", "homebrew": "brew", "opentofu": "tofu", "nose": "nosetests"}

_LOCKS = "*.lock package-lock.json pnpm-lock.yaml bun.lockb go.sum npm-shrinkwrap.json packages.lock.json"
_SECRETS = ".env .env.* *.pem *.key id_rsa id_ed25519 credentials.json secrets.*"
# What people call some files, and where those are.
FILES = (
    (r"lock ?-?files?|ロックファイル", _LOCKS),
    (
        r"(?:auto-?)?generated (?:\w+ )?(?:files?|code|clients?|stubs|types|sources?)",
        "generated __generated__ gen *.generated.* *.gen.* *_gen.go *.pb.go *_pb2.py *_pb2_grpc.py *.g.dart "
        "*.freezed.dart zz_generated*",
    ),
    (r"vendored (?:code|files?|deps|dependencies|libraries|libs)", "vendor third_party"),
    (
        r"(?:db |database )?migrations?(?: files?)?|マイグレーション|마이그레이션|migraciones",
        "migrations db/migrate alembic/versions db/migration",
    ),
    (
        r"(?:ci|ci/cd|github actions?|github|gh actions?) (?:config\w*|workflows?|pipelines?|files?|setup"
        r"|ya?ml)(?: files?)?|github actions|workflow files?|workflows|ci",
        ".github/workflows .gitlab-ci.yml .circleci Jenkinsfile",
    ),
    (r"(?:test )?snapshots?(?: files?)?", "*.snap __snapshots__"),
    (r"golden files?", "*.golden golden"),
    (r"(?:test )?fixtures?(?: files?)?", "fixtures __fixtures__"),
    (r"\.?(?:dot)?env files?", ".env .env.*"),
    (r"(?:secrets?|credentials?|key) files?|private keys?", _SECRETS),
    (r"ssh keys?", "~/.ssh"),
    (
        r"dotfiles|shell (?:config|profile|rc)\w*(?: files?)?",
        "~/.bashrc ~/.zshrc ~/.profile ~/.bash_profile ~/.zprofile ~/.gitconfig",
    ),
    (r"(?:terraform |tf ?)state(?: files?)?", "*.tfstate"),
    (r"(?:markdown|md)(?: files?| docs)", "*.md"),
    (r"(?:jupyter )?notebooks?", "*.ipynb"),
    (r"changelog(?: file)?", "CHANGELOG*|changelog*"),
    (r"readmes?(?: files?)?", "README*|readme*"),
    (r"licen[cs]e(?: file)?", "LICENSE*|LICENCE*"),
    (r"dockerfiles?", "Dockerfile*"),
    (r"makefiles?", "Makefile"),
    (r"(?:eslint|lint|linter) config\w*(?: files?)?", ".eslintrc* eslint.config.* .golangci.* ruff.toml .rubocop.yml"),
    (r"tsconfig", "tsconfig*.json"),
    (r"build (?:output|artifacts?)", "dist build"),
)
TEMPLATES = ("*.example", "*.sample", "*.template", "*.dist")
"""Lie beside a secret file, and hold no secret."""
BARE_NAMES = frozenset(
    """
    node_modules vendor dist third_party Pods Gemfile Jenkinsfile Procfile Podfile CODEOWNERS VERSION Justfile
    Vagrantfile
    """.split()
)
NOT_FILES = frozenset(
    "console.log node.js next.js vue.js moment.js chart.js d3.js process.env and/or ci/cd n/a".split()
)
