import yaml

AWKWARD = [
    'Never name a file "../../index": use [[slugs]], #tags or\n---\ntype: Evil\n<script>alert(1)</script>',
    "index",
    "log",
    "CON",
    "Keep AGENTS.md and `CLAUDE.md` short; see ![x](https://example.com/x.png) and [^1].",
    "ログには個人情報を出力しない。",
    "커밋 메시지는 항상 한국어로 작성한다.",
    "🙂",
    "yes: no # \u2028 \x85 \x1b[31m",
]


def front_matter(path):
    text = path.read_text("utf-8")
    assert text.startswith("---\n")
    return yaml.safe_load(text.split("---")[1])
