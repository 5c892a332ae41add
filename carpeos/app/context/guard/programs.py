"""What the guard knows of programs: their options, their other names, and which of them run another."""


def _table(rows: str) -> dict[str, list[str]]:
    """From rows of `key, key: word word`."""
    table: dict[str, list[str]] = {}
    for row in rows.strip().splitlines():
        keys, _, words = row.partition(": ")
        for key in keys.split(", "):
            table[key] = table.get(key, []) + words.split()
    return table


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


KEYWORDS = _set("if then elif else while until do ! { }")
SHELLS = _set("sh bash zsh dash ksh fish pwsh powershell")
INTERPRETERS = SHELLS | _set("python node ruby php perl tsx ts-node source .")
NODE_MANAGERS = _set("npm pnpm yarn bun")
OF_THEIR_FOLDER = NODE_MANAGERS | _set("git npx pip uv poetry cargo go bundle composer")
"""Run in another folder, these do nothing to this project."""
SQL_CLIENTS = _set("psql mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client bq snowsql pgcli cockroach dbshell")
ONLY_LOOKS = _set("--help --version --dry-run --dryrun --abort --what-if")
TEXT_OPTIONS = _set("--message --title --body --notes --search --grep --name --description --comment --subject")
"""What follows these is only text."""
LONG_WITH_ONE_DASH = _set("go terraform tofu find java mvn xcodebuild cmake gcc clang ffmpeg gofmt")

# A program that is also another, or is spelt another way.
ALSO = _table("""
pip3: pip
python3, python2, py: python
gradlew: gradle
mvnw: mvn
docker-compose, podman-compose: docker compose
docker compose: docker-compose
tofu, terragrunt, tf: terraform
k, oc: kubectl
flyctl: fly
fly: flyctl
sls: serverless
py.test: pytest
rake: rails
rails: rake
django-admin: manage.py
mamba, micromamba: conda
apt-get: apt
apt: apt-get
doas: sudo
nodejs: node
eas-cli: eas
firebase-tools: firebase
aws-cdk: cdk
gsed: sed
egrep, fgrep: grep
""")

# PowerShell's cmdlets and their aliases, each with the POSIX program that does the same to files.
CMDLETS = _table("""
remove-item, ri, rm, del, erase, rd, rmdir: rm
get-content, gc, cat, type, import-csv: cat
set-content, add-content, ac, clear-content, clc, out-file, tee-object, new-item, ni, export-csv: tee
copy-item, cpi, cp, copy: cp
move-item, mi, mv, move: mv
rename-item, rni, ren: rename
select-string, sls: grep
set-location, sl, cd, chdir, push-location: cd
invoke-webrequest, iwr, invoke-restmethod, irm: curl
invoke-expression, iex: eval
start-process, saps, start: start
stop-process, spps: kill
""")

# A program that runs another: the number of its own operands that come first.
RUNS_ANOTHER = _table("""
sudo, doas, env, time, nohup, nice, exec, command, builtin, xargs, watch, stdbuf, setsid, caffeinate, xvfb-run: 0
npx, pnpx, bunx, uvx, corepack, cross-env, dotenv, pnpm, yarn, bun, sail, spring, fvm, xcrun: 0
npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx, yarn run, bun x, bun run, bundle exec, composer exec: 0
uv run, poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, conda run, pipx run, coverage run: 0
mise exec, mise x, asdf exec, rbenv exec, pyenv exec, doppler run, op run, dotenvx run, go tool: 0
heroku run, railway run, ddev exec: 0
timeout, flock, ssh, direnv exec, aws-vault exec, yarn workspace, docker exec, docker run, podman exec, podman run: 1
docker-compose exec, docker-compose run, kubectl exec: 1
""")
ELSEWHERE = _set("ssh docker docker-compose podman kubectl heroku")
"""The paths in what these run are not this machine's."""

# The options that take the next word.
VALUED = _table("""
git: -C -c --git-dir --work-tree
git commit, git tag, git stash, git merge, git notes: -m -F --author
git push: -o
git restore: -s --source
npm: --prefix -w --workspace --registry --tag
pnpm, bun, turbo: --filter -F -C --dir --cwd
yarn: --cwd
npx: -p --package
pip, uv, uvx, poetry, pdm, pipenv: -r --requirement -c -e -i --index-url --with --from --python -p --group -G --extra
uv, poetry: --project --directory --package --env-file
conda: -n -c -p
cargo: -p --package --features -F --manifest-path
make, just: -C -f --directory
mvn: -pl -P -f
gradle, gradlew: -x -p
sudo, doas: -u -g
env: -u -C
nice, watch: -n
timeout: -s -k
xargs: -I -n -P -d -L
dotenv: -e
ssh: -i -p -o -l -J -L -F
heroku: -a --app
docker, podman, docker-compose: -e --env -w -u --user -p --name --network --env-file --context --profile --entrypoint
docker run, podman run, docker-compose run: -v --volume --mount --platform
docker-compose: -f --file
kubectl, helm: -n --namespace --context --kube-context --kubeconfig -c -l -o
aws, gcloud, az: --profile --region --project --output
gh: -R --repo
python: -W -X -c
sed: -e -f --expression
perl: -e
grep, rg, ag: -e -f -A -B -C -m -g -t --include --exclude --glob
awk: -F -v -f
head, tail: -n -c
truncate: -s
curl: -o --output -H -d -X -u
wget: -O
""")

# The spellings of one option or subcommand, joined by `=`.
SPELLINGS = _table("""
git push: --force=-f --delete=-d --dry-run=-n --set-upstream=-u
git commit: --no-verify=-n --all=-a --signoff=-s --gpg-sign=-S --message=-m
git add: --all=-A --force=-f --update=-u --patch=-p --dry-run=-n .=./=:/
git clean: --force=-f --dry-run=-n
git branch, git tag: --delete=-d --force=-f
git checkout, git switch, git worktree, git rm: --force=-f
git rebase: --interactive=-i
git pull: --rebase=-r
git: add=stage
rm, cp, chmod, chown: -r=-R=--recursive -f=--force
kill, pkill, killall: -9=-KILL=-SIGKILL
sed: -i=--in-place
curl: -k=--insecure -X=--request
make: --dry-run=-n
npm: install=i=add uninstall=remove=rm=un update=up=upgrade test=t run=run-script
pnpm, yarn, bun: install=i remove=rm=uninstall update=up=upgrade
npm, pnpm, yarn, bun: --global=-g --save-dev=-D=--dev --force=-f
pip: --upgrade=-U
docker, docker-compose, podman: --volumes=-v --all=-a
kubectl, helm: --namespace=-n --all-namespaces=-A
helm: uninstall=delete=del
terraform: -auto-approve=--auto-approve
jest, vitest, playwright: -u=--updateSnapshot=--update=--update-snapshots
rails: server=s console=c generate=g
cargo: build=b test=t run=r --release=-r
vercel, netlify: --prod=--production
ansible-playbook: --check=-C
""")

# The subcommands that add a package to the project.
INSTALLS = _table("""
npm, pnpm, bun: install i add
yarn, uv, poetry, pdm, rye, pixi, cargo, bundle, deno, swift: add
pip, pipenv, conda, gem, expo: install
composer: require
go: get
uv pip: install
flutter pub, dart pub: add
dotnet add: package
""")

# Programs whose operands name tasks: `all` of them, the `first`, or the one after `run`.
TASKS = _table("""
make, just, task, rake, gradle, mvn, sbt, invoke, turbo, nx, fastlane, cap, mage: all
npm, pnpm, yarn, bun, mise, composer, deno, rails, mix, artisan, manage.py, console, poe, lerna: first
""")

# What a program does to its operands. `last` is the last one, and `rest` all but the first, which is no file.
FILES = _table("""
cat, head, tail, less, more, bat, nl, tac, strings, xxd, od, hexdump, base64, cut, sort, uniq, diff, source, .: read:all
grep, rg, ag, sed, awk, jq, yq: read:rest
rm, unlink, rmdir, shred, trash, rimraf, git rm: delete:all
tee, touch, truncate, sponge: write:all
vi, vim, nvim, nano, emacs, ed, patch: edit:all
cp, rsync, scp: read:sources write:last
mv, git mv: delete:sources write:last
ln: write:last
git add, git commit: commit:all
""")

# The options with which a program rewrites its operands.
IN_PLACE = _table("""
sed, perl, yq, ruby, awk: -i --inplace
prettier, gofmt, goimports, biome, shfmt: -w --write
eslint, ruff: --fix
clang-format: -i
""")
