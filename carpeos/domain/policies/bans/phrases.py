"""What people call an action, and the commands that do it."""

import re

from carpeos.domain.policies.text.patterns import Pattern

# A row is one or more regular expressions, a line each, and then indented the commands that they stand for. The first
# row that fits takes the words. `task`, `install` and `query` are the same whichever program does them.
_TABLE = r"""
«force[- ]?push\w*
«push\w*[- ](?:with )?force\w*
«push forzado
(?:強制|フォース) ?(?:プッシュ|push)|강제 ?푸[시쉬]|포스 ?푸[시쉬]|强制?推|форс[- ]?пуш
    git push --force|--force-with-lease
«(?:skip|bypass|disabl|circumvent|ignor)\w* <the>(?:git |(?:pre-?)?(?:commit|push) )*(?:hooks?|pre-?commit|husky)»
«no-verify»
    git commit|push|merge --no-verify; env HUSKY=0|SKIP=*|LEFTHOOK=0; git -c core.hooksPath=*
«rewrit\w+ <the>(?:git |commit |published |shared |pushed )*history»
    git rebase; git commit --amend; git push --force|--force-with-lease; git filter-branch|filter-repo
«hard[- ]reset\w*
«reset\w* hard»
    git reset --hard
«destructive git»
    git reset --hard; git clean --force; git push --force; git checkout .; git restore .; git branch -D
«(?:discard|throw away|revert|wipe|blow away)\w* <the>(?:uncommitted|local|unstaged|working) \w+
    git reset --hard; git checkout .; git checkout --; git restore .; git clean --force
«amend\w*
    git commit --amend
«interactive rebas\w+
    git rebase --interactive
«rebas(?:e|es|ing)»
リベース|리베이스
    git rebase; git pull --rebase
«squash[- ]?merg\w+
«squash\w*<work><end>
    git merge --squash; gh pr merge --squash
«cherry[- ]?pick\w*
    git cherry-pick
<opening>stash(?:ing)?<work><end>
    git stash push|save
«merge commits?»
    git merge --no-ff; gh pr merge --merge
«(?:auto-?)?merg\w+ <the>(?:own )?(?:prs?|pull requests?|mrs?|merge requests?)»
    gh pr merge; glab mr merge
«merg\w+ (?:origin/)?(?:main|master) into \w+(?: \w+)?
    git merge main|master
«(?:open|creat|rais|submit)\w* <the>(?:prs?|pull requests?|mrs?)<end>
    gh pr create; glab mr create
«approv\w+ <the>(?:own )?(?:prs?|pull requests?)»
    gh pr review --approve
«clos\w+ <the>(?:github )?(?:issues?|prs?)<end>
    gh issue|pr close
«(?:comment\w* on|post\w* comments? (?:on|to)) <the>(?:github|issues?|prs?|pull requests?)»
    gh issue|pr comment
«(?:delet|remov)\w+ <the>remote branch(?:es)?»
    git push --delete
«(?:delet|remov)\w+ <the>(?:git |local )?branch(?:es)?»
    git branch --delete|-D; git push --delete
«(?:creat|mak)\w+ <the>(?:new )?branch(?:es)?<end>
«new branches<end>
    git checkout -b; git switch -c
«(?:switch|chang)\w+ branch(?:es)?<end>
    git switch; git checkout -b
«push\w* <the>(?:git )?tags?»
    git push --tags|--follow-tags; git push * v[0-9]*
«(?:creat|mak|cut)\w* (?:or push )?<the>(?:git |release )?tags?<end>
«tag(?:ging)? <the>releases?»
    git tag v[0-9]*|[0-9]*; git tag -a; git push --tags
«(?:chang|touch|modif|edit|updat|mess)\w* (?:with )?<the>(?:global )?git ?config\w*
    git config
«(?:stag|add)\w* (?:everything|all (?:the )?files)»
    git add --all; git add .
«install\w* (?:\w+ ){0,3}(?:globally|system-?wide)»
«global(?:ly)? (?:\w+ )?(?:install\w*|packages)»
    <node> install|add --global; yarn global add; pip install --user|--break-system-packages; uv pip install --system
«(?:add|install|introduc|pull|bring)\w* (?:in )?<the><dependencies><end>
^(?:new|more|extra) (?:\w+ )?(?:dependenc\w+|deps|packages|libraries|gems|crates)<end>
    install *
«(?:upgrad|updat|bump)\w* <the>(?:dependenc\w+|deps|packages|gems|crates)(?: versions?)?<end>
    <node>|cargo|bundle|poetry|composer|pod update|upgrade; go get -u; pip install --upgrade; uv lock|sync --upgrade
    ncu -u
«bump\w* <the>(?:package )?versions?<end>
    <node>|poetry|changeset version *; bumpversion|bump2version
«(?:updat|regenerat|overwrit|accept)\w* <the>(?:jest |test |vitest )?snapshots?»
    jest|vitest|playwright -u; task test|test:* -u|--updateSnapshot; pytest --snapshot-update; cargo insta accept
«(?:start|run|launch|spin|restart|boot)\w* (?:up )?<the>(?:(?:dev|development|local|rails|django) ?)?servers?<end>
^<the>dev servers?<end>
開発サーバー|개발 ?서버|开发服务器
    task dev|serve|runserver|phx.server|bootRun; <node> start; next|astro|nuxt|vite|wrangler dev; vite $
    ng|artisan serve; rails server; flask run; uvicorn
«flush(?:all|db)»
«flush\w* (?:the )?redis»
    redis-cli flushall|flushdb
«build\w* <the>(?:docker|container) images?»
    docker|podman build|buildx; docker-compose build
«(?:edit|modif|chang)\w* (?:\w+ )?(?:with|using|via) sed»
«sed (?:to|for) (?:edit|modif|chang)\w*
    sed -i
«us\w+ <the>(?=prod(?:uction)? (?:aws |kube\w* |k8s |gcp )?(?:profile|context|account|credentials))
    <infrastructure>
«run\w* <the>bench(?:mark)?s?<end>
    task bench*; cargo bench; go test -bench
«run\w* <the>(?:auto-?)?formatters?<end>
    task format|fmt|format:*; cargo|go|terraform fmt; ruff|biome|dotnet format; black; prettier --write; gofmt -w
«run\w* <the>linters?<end>
    task lint|lint:*; eslint|flake8|pylint|rubocop|golangci-lint; ruff check; cargo clippy
«run\w* <the>(?:full |production )?builds?(?=\s*$| yourself| myself| locally)
    task build; cargo|next|vite build
«(?:switch|chang)\w* <the>(?:kube\w* ?|k8s |cluster )contexts?»
    kubectl config use-context; kubectx
«(?:exec|shell|ssh)\w* into <the>(?:\w+ )?pods?»
    kubectl exec
«(?:delet|remov)\w* <the>(?:s3 )?buckets?»
    aws s3 rb; aws s3api delete-bucket; gsutil rb
«(?:delet|remov)\w* <the>(?:k8s |kubernetes )?namespaces?»
    kubectl delete namespace|namespaces|ns
«(?:updat|bump)\w* <the>(?:git )?submodules?»
    git submodule update
«use git (?:checkout|restore) to (?:discard|undo|revert)
    git checkout .; git checkout --; git restore
«watch mode»
    * --watch|--watchAll; task *:watch|watch
«(?:run\w* )?<the>(?:whole|full|entire|complete) (?:test )?suite»
«run\w* all (?:of )?(?:the )?tests»
    pytest $; jest $; vitest $; vitest run $; rspec $; phpunit $; go test ./... $; cargo test $; tox $; task test $
«run\w* <the>(?:unit )?tests(?=\s*$| yourself| myself| locally| here)
    pytest; jest; vitest; vitest run; rspec; phpunit; go test; cargo test; tox; task test
«run\w* <the>(?:e2e|end-to-end)(?: tests?| suite)?<end>
    task e2e|*[:_-]e2e|e2e[:_-]*; playwright test; cypress run
«run\w* <the>integration (?:tests?|suite)<end>
    task *[:_-]integration|integration*; pytest -m integration
«(?:run|apply|execut)\w* <the>(?:db |database )?migrations?<end>
^migrat(?:e|ing)<end>
    task migrate|db:migrate|migrate:*|ecto.migrate|migration:run|db-migrate; prisma migrate dev|deploy|reset
    prisma db push; alembic upgrade|downgrade; flyway|drizzle-kit migrate; knex migrate:*; dotnet ef database update
    sqlx migrate run; diesel migration run; goose * up; supabase db push
«(?:drop|reset|wip|nuk|truncat|delet|recreat)\w* (?:or \w+ )?<the>(?:[\w-]+ )?(?:databases?|db)<end>
    dropdb; task db:drop|db:reset|db:wipe|db-reset|reset-db|migrate:fresh
    task migrate:refresh|migrate:reset|ecto.drop|ecto.reset|flush|reset_db; prisma migrate reset
    prisma db push --force-reset; supabase db reset; dotnet ef database drop; query drop database|schema|table
    query truncate
«drop\w* (?:or truncate )?<the>tables?»
    query drop table
«truncat\w+ <the>tables?»
(?-i:«TRUNCATE»)
    query truncate
(?-i:«DROP»)
    query drop
(?-i:«DELETE(?: FROM)?»)(?! [A-Z]{2})(?= (?:or|on|in|from|against|statements?|quer)|$)
    query delete from
«(?:delet|remov|prun|wip)\w+ <the>(?:docker )?volumes?»
    docker volume rm|prune; docker-compose down --volumes; docker system prune --volumes
«push\w* <the>(?:docker |container )?images?»
    docker|podman push; docker buildx --push
«(?:curl|wget)»[^|]*\|\s*(?:sudo )?(?:ba|z)?sh»`?
«pip\w+ (?:\w+ ){1,5}(?:in)?to (?:a |the )?(?:ba|z)?sh(?:ell)?»
«curl[- ](?:pipe[- ])?(?:ba)?sh»
    pipe curl|wget sh
«kill\w* <the>(?:\w+ )?process(?:es)?<end>
    kill; pkill; killall
«as root»
    sudo; su
«(?:print|dump|echo)\w* <the>(?:env|environment)(?: var\w*)?<end>
    printenv; env $
«(?:cut|creat|mak|do)\w* <the>releases?<end>
^releas(?:e|es|ing)<end>
    task release|release[:_-]*; gh release create; goreleaser release
<opening>publish\w*(?: <the>(?:packages?|crates?|gems?|releases?))?<end>(?: to (?:npm|pypi))?
«upload\w* to pypi
    <node>|cargo|poetry|uv|hatch|flit|changeset|lerna publish; twine upload; gem push; task publish*
    dotnet nuget push
<opening>deploy(?:s|ing|ments?)?<end>
デプロイ|배포|部署
    <deploys>
«(?:touch|connect|quer|access|writ|run|hit|us)\w* (?:\w+ ){0,3}(?=<live database>)
    <databases>
«(?:touch|run|do|chang)\w* (?:(?:anything|commands?|stuff) (?:against|on|in) )?(?:the )?(?=<production>)
    <databases>; <infrastructure>; <deploys>
<opening>(?:commit(?:s|ted|ting|ing)?|commite\w*|committen)<work>(?:<end>|(?= dire[ck]?t| (?:a|en|sur|auf|na) ))
コミット|커밋|提交|коммит\w*
    git commit
<opening>(?:push(?:es|ed|ing|en)?)<work>(?:<end>|(?= dire[ck]?t| (?:a|en|sur|auf|na|nach) ))
プッシュ|푸[시쉬]|推送|пуш\w*
    git push
<opening>merg(?:e|es|ing)(?: anything)?(?=\s*$| (?:in)?to | yourself| myself)
    git merge; gh pr merge
«work\w*(?: directly)?(?= (?:on|in) (?:main|master)»)
    git commit
"""
_SHORTHANDS = {
    "<work>": r"(?: <the>(?:changes|code|work|commits|branch(?:es)?))?",
    "<the>": r"(?:(?:the|a|an|any|my|our|your|that|this|all|those|these) )*",
    # A word such as "commit" is the action only where it opens the prohibition: not in "no emojis in commits".
    "<opening>": r"(?:^|(?<=[,/] )|(?<=/)|(?<=or )|(?<=and )|(?<=[^\x00-\x7f] ))(?:(?:ever|you|to|want|do|make|create"
    r"|any|direct|directly|auto|automatically|just|try|the|be|gets|goes|use|run|using|more|touch|hagas|hacer|haz|fais"
    r"|faire|de|faça|direkt|auf|main|master)[ -])*",
    # Nor where it has an object of its own, as in "never commit secrets".
    "<end>": r"(?=\s*(?:$|,|/|«(?:or|and|nor|to|on|onto|into|in|from|for|against|anything|yourself|myself|ever|by|here"
    r"|at|\w+ly|straight|direct|again|stuff|things)»|[^\x00-\x7f]))",
    "<dependencies>": r"(?:new |extra |more |other |npm |python |third[- ]party |external |runtime )*"
    r"(?:dependenc\w+|deps?|packages?|librar\w+|libs|gems?|crates?)",
    "<live database>": r"(?:prod|production|staging|live) (?:db|database|postgres|mysql|redis|data)»",
    "<production>": r"prod(?:uction)?(?: cluster| servers?| env\w*| account)?\s*(?:$|,)",
    "<deploys>": "task deploy|deploy[:_-]*|*[:_-]deploy; vercel $; vercel --prod; helm install|upgrade; kubectl "
    "apply; cap * deploy; vercel|netlify|fly|firebase|wrangler|cdk|sam|serverless|kamal|eb deploy; gcloud * deploy; "
    "git push heroku",
    "<databases>": "psql|mysql|mariadb|mongosh|mongo|redis-cli|sqlcmd|pgcli|pg_dump|pg_restore",
    "<infrastructure>": "kubectl|helm|terraform|pulumi|cdk|ssh|aws|gcloud|az|ansible-playbook|heroku",
    "<node>": "npm|pnpm|yarn|bun",
}


def _rows(table: str) -> list[tuple[Pattern, list[str]]]:
    for shorthand, meaning in _SHORTHANDS.items():
        table = table.replace(shorthand, meaning)
    rows = re.findall(r"((?:^\S.*\n)+)((?:^ .*\n)+)", table, re.MULTILINE)
    return [(Pattern(*phrases.splitlines()), re.split(r"; |\n +", commands.strip())) for phrases, commands in rows]


PHRASES = _rows(_TABLE)
