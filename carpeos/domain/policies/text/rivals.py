"""Tools and conventions that compete for one job, so that choosing one gives up the others."""

import re
from collections.abc import Iterator

# family (the words that only name its job): its members. `=` joins spellings of one member, and `_` is a space.
_ONE_PER_PROJECT = """
node packages (package manager install dependency node js パッケージ 管理 패키지 매니저 包 依赖): npm pnpm yarn bun
python packages (package manager install dependency python environment 依赖 包 管理): pip uv=uv_pip poetry pipenv conda
    pdm hatch
indentation (indent character wide インデント 들여쓰기 缩进): tabs=tab=タブ=탭=制表符
    spaces=space=スペース=스페이스=공백=空格
quotes (string literal): single_quotes=シングルクォート=작은따옴표=单引号 double_quotes=ダブルクォート=큰따옴표=双引号
js tests (test runner framework write テスト 테스트 测试 框架): jest vitest mocha jasmine ava karma
python tests (test runner framework テスト 테스트 测试 框架): pytest unittest nose
jvm tests (test runner framework テスト 테스트 测试): junit kotest testng spock
ruby tests (test runner framework): rspec minitest
browser tests (test e2e browser テスト 테스트 测试): playwright cypress selenium puppeteer webdriverio
js formatter (format formatter): prettier biome dprint
js linter (lint): eslint biome oxlint tslint
python formatter (format formatter python): black ruff yapf autopep8
python linter (lint python): ruff flake8 pylint
type checker (type check): mypy pyright pyre
bundler (bundle build tool ビルド 빌드 构建 打包): webpack vite esbuild rollup parcel rspack turbopack
jvm build (build tool ビルド 빌드 构建): maven gradle bazel sbt
task runner (task runner): makefile justfile taskfile
monorepo tool (monorepo): nx turborepo lerna
ci (ci pipeline build): jenkins circleci=circle_ci travis github_actions gitlab_ci buildkite teamcity
forge (host): github gitlab bitbucket gitea
tracker (track issue ticket task bug): jira linear github_issues trello asana youtrack
merging (merge pr branch commit history マージ 머지 合并): squash=スカッシュ=스쿼시 rebase=リベース=리베이스
    merge_commits
modules (import): esm=es_modules commonjs=cjs
imports (import path): absolute=絶対パス=절대_경로=绝对路径 relative=相対パス=상대_경로=相对路径
exports (): default_exports named_exports
line endings (line ending): lf crlf
spelling (spelling english): british=uk american
licence (licence license relicense): mit apache gpl agpl bsd mpl
docstrings (docstring): google_style=google-style numpy_style=numpy-style=numpydoc sphinx_style
versioning (version): semver=semantic_versioning calver=calendar_versioning
components (component react): class_components function_components=functional_components
vue style (component vue): options_api composition_api
layout (repository): monorepo polyrepo=separate_repos
architecture (architecture): monolith microservices
deletion (): soft_delete=soft-delete=論理削除=逻辑删除 hard_delete=hard-delete=物理削除=物理删除
pagination (pagination paginate list): cursor=keyset offset
"""
_ONE_PER_JOB = """
database (database datastore data storage table データベース 데이터베이스 数据库): postgres=postgresql=pg mysql mariadb
    sqlite mongodb=mongo dynamodb=dynamo cassandra oracle sql_server=mssql cockroachdb couchdb firestore clickhouse
    duckdb bigquery snowflake redshift supabase firebase redis
cache (cache キャッシュ 캐시 缓存): redis memcached valkey in-memory=in_memory=内存
queue (queue message broker bus キュー 消息 队列): kafka rabbitmq=rabbit sqs nats pulsar pubsub activemq rocketmq
jobs (job background queue task worker): celery rq dramatiq sidekiq resque bullmq temporal airflow dagster prefect
search (search engine 検索 검색 搜索): elasticsearch opensearch solr meilisearch typesense algolia
orm (orm database query access): prisma drizzle typeorm sequelize knex kysely sqlalchemy peewee sqlmodel hibernate jpa
    mybatis jooq gorm sqlc raw_sql
migrations (migration schema database): alembic flyway liquibase
ui framework (framework ui frontend): react vue=vue.js svelte=sveltekit angular solidjs htmx jquery
site framework (framework site frontend): next.js=nextjs nuxt remix astro gatsby hugo jekyll eleventy
server framework (framework server backend web): express fastify koa hono nestjs django flask fastapi rails sinatra
    laravel symfony gin actix axum
mobile (mobile ui screen): flutter react_native swiftui uikit jetpack_compose
state (state management 状態 管理 상태 관리 状态): redux zustand mobx jotai recoil pinia vuex riverpod bloc
styling (style css スタイル 스타일 样式): tailwind=tailwindcss css_modules styled-components=styled_components emotion
    sass=scss bootstrap plain_css=vanilla_css inline_styles
ui kit (component ui): mui=material_ui chakra shadcn antd=ant_design mantine vuetify
icons (icon): lucide fontawesome heroicons
charts (chart plot graph): d3 chart.js recharts echarts matplotlib plotly seaborn
dates (date time handle): moment=moment.js dayjs=day.js date-fns luxon
http client (http client request call): axios fetch ky requests httpx aiohttp
validation (validation validate schema): zod yup joi valibot pydantic marshmallow
logging (log): winston pino structlog loguru log4j logback zap slog logrus
dataframes (dataframe data): pandas polars
learning (model train): pytorch tensorflow jax
api style (api endpoint 接口): rest=restful graphql grpc trpc soap
push (update realtime): websockets sse=server-sent_events polling
auth provider (auth login provider): auth0 clerk cognito keycloak okta nextauth
credentials (auth login token session 認証 인증 认证): jwt=jwts cookies=session_cookies=server-side_sessions api_keys
hashing (hash): bcrypt argon2=argon2id scrypt pbkdf2 md5 sha1 sha256
payments (payment provider process 決済 결제 支付): stripe paypal braintree adyen paddle
email (email send provider): sendgrid mailgun postmark ses resend
monitoring (monitor track report): datadog sentry new_relic prometheus rollbar bugsnag honeycomb
hosting (host deploy cloud デプロイ 배포 部署): aws gcp=google_cloud azure heroku vercel netlify fly.io=fly railway
    cloudflare digitalocean hetzner render github_pages
orchestration (deploy container): kubernetes=k8s ecs nomad docker_compose=docker-compose swarm lambda
containers (container): docker podman
provisioning (infrastructure infra): terraform pulumi cloudformation cdk opentofu
proxy (proxy reverse): nginx caddy traefik haproxy
files (storage bucket): s3 gcs r2 minio local_disk=disk=filesystem
docs (doc site): mkdocs sphinx docusaurus confluence notion
language (language): python typescript=ts javascript=js rust golang java kotlin ruby php c# c++ swift elixir scala bash
format (format 形式 형식 格式): json yaml=yml toml xml csv protobuf parquet avro ini
images (format): png jpeg=jpg webp avif svg
encoding (encoding): utf-8=utf8 utf-16 shift_jis latin-1
casing (name case convention 命名): camelcase=camel_case=キャメルケース=카멜=驼峰
    snakecase=snake_case=スネークケース=스네이크=下划线 kebabcase=kebab-case=kebab_case pascalcase=pascal_case
tongue (language): english=英語=영어=영문=英文=英语 japanese=日本語=일본어=日语 korean=한국어=한글=韓国語
    chinese=中文=中国語=중국어 spanish=español german=deutsch french=français portuguese russian
weekday (day week): monday=月曜日=月曜=월요일=周一 tuesday=火曜日=火曜=화요일=周二 wednesday=水曜日=水曜=수요일=周三
    thursday=木曜日=木曜=목요일=周四 friday=金曜日=金曜=금요일=周五 saturday sunday
cadence (): hourly daily=nightly=every_day weekly=every_week biweekly=fortnightly monthly=every_month quarterly
    yearly=annually
time zone (time zone timezone): utc local_time jst kst cet pst
branch (branch ブランチ 브랜치 分支): main master develop trunk
keys (id key primary): uuid=uuidv4 uuidv7 ulid
    auto-increment=integer_ids=integer_keys=autoincrement=auto-incrementing=serial=bigserial=sequential
money (): cents=integer_cents decimal floats
date format (date format): iso_8601=iso-8601=yyyy-mm-dd dd/mm/yyyy mm/dd/yyyy epoch=unix_time
currency (currency): usd=dollars eur=euros gbp jpy=yen
units (unit): imperial si_units
theme (theme mode): dark_mode=dark_theme light_mode=light_theme
length (): short=minimal=brief=concise=terse detailed=verbose=thorough
rounding (): round_up round_down
"""


def _families(table: str) -> dict[str, tuple[str, str]]:
    rows = re.findall(r"(.+) \((.*)\): (.+)", table.replace("\n    ", " "))
    return {family: (jobs, names) for family, jobs, names in rows}


_EXCLUSIVE = _families(_ONE_PER_PROJECT)
_FAMILIES = _EXCLUSIVE | _families(_ONE_PER_JOB)

CONVENTIONS = frozenset({"tongue", "weekday", "cadence", "branch", "length", "imports", "currency", "money", "files"})
"""Families whose members are everyday words, so that naming one is no sign of a decision."""

_EVERYDAY = """spaces tabs cursor offset fetch rest render requests moment black linear cookies polling notion lambda
    squash rebase sass express emotion temporal swarm parcel hatch nose bootstrap github british american json csv png
    jpeg svg docker"""
EVERYDAY = frozenset(_EVERYDAY.split())
"""Members that are as often mentioned in passing as chosen."""


def is_exclusive(family: str) -> bool:
    """Whether a project has one of these in all, rather than one for each job."""
    return family in _EXCLUSIVE


def job_words(family: str) -> str:
    return _FAMILIES[family][0] if family in _FAMILIES else ""


def members() -> Iterator[tuple[str, str, str]]:
    """Each spelling, with the member's usual name and its family."""
    for family, (_, names) in _FAMILIES.items():
        for member in names.split():
            spellings = member.split("=")
            for spelling in spellings:
                yield spelling.replace("_", " "), spellings[0], family
