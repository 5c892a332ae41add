import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import Turn
from carpeos.domain import ids
from carpeos.domain.secrets import MASK, mask_secrets
from carpeos_adapters import in_memory

# Keys are put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq81LmN0pQr5StU9vWx3Yb7Cd2Ef6Gh4Jk8Mn1Pq"
PEM = "-----{} RSA PRIVATE KEY-----"
KEYS = [
    *(prefix + RANDOM for prefix in ("sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-")),
    *(prefix + RANDOM for prefix in ("xoxb-", "AIza", "hf_", "npm_", "xai-", "123456789:AA")),
    "AKIA" + "IOSFODNN7EXAMPLE",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    f"{PEM.format('BEGIN')}\nProc-Type: 4,ENCRYPTED\n\n{RANDOM}\nAb==\n{PEM.format('END')}",
    f"{PEM.format('BEGIN')}\\n{RANDOM}\\n{RANDOM}",
]
INTRODUCED = [
    ("postgres://app:{}@db.example.com:5432/shop", "p@ss:w0rd"),
    ("redis://:{}@cache", "swordfish"),
    ("https://{}@example.com/acme/shop.git", RANDOM),
    ("https://example.com/v1?user=7&api_key={}&page=2", "0123456789abcdef"),
    ("https://hooks.slack.com/services/{}", f"T01/B02/{RANDOM}"),
    ("export DB_PASSWORD={}", "swordfish"),
    ("DB_PASS={}\nDB_HOST=db", "swordfish"),
    ("AWS_SECRET_ACCESS_KEY = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
    ("MAPS_KEY={}", "0123456789abcdef0123456789abcdef"),
    ('{{"password": "{}", "user": "app"}}', "open sesame"),
    ('{{\\"client_secret\\":\\"{}\\"}}', RANDOM),
    ("Server=db;Password={};Database=shop", "swordfish"),
    ("password: {}", "hunter2"),
    ("the secret password: {}", "hunter2"),
    ("Secret key: {}", RANDOM),
    ("The admin password is {}. Never share it.", "Tr0ub4dor&3"),
    ("deploy --token {} --prod", RANDOM),
    ("Use the key {} for staging.", RANDOM),
    ("비밀번호는 {}입니다", "hunter2!"),
    ("パスワードは{}です", "hunter22"),
    ("curl -H 'Authorization: Bearer {}' localhost", "abc.def456.ghi"),
    ("Authorization: Basic {}", "YWRtaW46aHVudGVyMg=="),
    ("curl -s -u admin:{} localhost", "swordfish"),
    ("mysql -u root -p{} shop", "swordfish"),
    ("the password is {}", "swordfish"),
    ("My password is {}, so use that.", "correcthorse"),
    ("The password for the staging db is {}. Never share it.", "swordfish"),
    ('the passphrase is "{}" for now', "correct horse battery staple"),
    ("db:\n  password: {}\n  user: app", "swordfish"),
    ("Set the password to {} please", "hunter22"),
    ("password: {}", "pässwörd123"),
    ("user: admin pass: {}", "hunter22"),
    ("パスワードは{}です", "swordfish"),
    ("The API key for staging is {}", "a8f5f167f44f4964e6c998dee827110c"),
    ("api_key='{}'", "abcdefghijklmnopqrst"),
    ("postgres://app:{}@db/shop", "ab/cd+12"),
    ("sshpass -p {} ssh db", "swordfish"),
    ("twine upload -u app -p {} dist/*", "swordfish"),
    ("dotnet nuget push a.nupkg -k {}", "swordfish"),
    ("vault login {}", "swordfish7"),
    ("curl -b 'session={}' localhost", "swordfish"),
    ("curl -H 'Cookie: sid={}' localhost", "swordfish"),
    ("heroku config:set STRIPE_KEY={}", "Sword77fishes"),
    ("echo {} | wrangler secret put MAPS", "swordfish"),
    ("printf '%s' {} | docker login --password-stdin", "swordfish"),
    ("docker login -u app -p {}", "swordfish"),
    ("redis-cli -h cache -a {}", "swordfish"),
    ("mongosh --password {}", "swordfish"),
    ("CREATE USER app WITH PASSWORD '{}';", "swordfish"),
    ("CREATE USER app IDENTIFIED BY '{}';", "swordfish"),
    ("<password>{}</password>", "swordfish"),
    ("Cookie: theme=dark; sessionid={}; a=b", RANDOM),
    *(
        ("Connect with db_password={} please", value)
        for value in ("mypassword", "Dragon.Fire", "Pa(ss)w0rd9", "a,b;1!")
    ),
    ('{{"password": "{}"}}', "my long pass phrase"),
    ("api_key={}", "abcdefghijklmnopqrstuvwx"),
    ("https://example.com/login?password={}&next=home", "letmein"),
    ("Server=db;Password={};Encrypt=true", "Passing.Fancy"),
    ("database:\n  password: {}\n  port: 5432", "rotated"),
    ("gpg --batch --passphrase {} --sign dist.tgz", "plum-otter-canyon"),
    ("shipit --client-secret {}.", "MadeUpWalrusSecret"),
    ("deploy --api-key '{}'", "onlylowercaseletters"),
    ("keytool -storepassword {} -list", "changeit"),
    *(
        (sentence, "hunterwalrus")
        for sentence in (
            "the password is {} on staging",
            "my pw is {} by the way",
            "user: bob pass: {} should work",
            "set spring.datasource.password: {} and restart",
            "set the admin password to {} and log in",
            "machine example.com login bob password {}",
            "contraseña: {} para entrar",
            "비밀번호는 {} 이야",
            "X-Api-Key: {}",
            "keytool -storepass {} -list",
            "openssl pkcs12 -passin pass:{} -in a.p12",
            "zip -r -P {} a.zip src",
            "7z a -p{} a.7z",
            "sqlcmd -S db -U sa -P {}",
            "smbclient -U bob%{} //host/share",
            "echo {} | sudo -S ls",
            "aws configure set aws_secret_access_key {}",
        )
    ),
    *(
        (sentence, word)
        for word in ("swordfish", "tiger", "darling", "Butterfly")
        for sentence in (
            "Log in to staging with pass: {} and check the cart.",
            "The test account is dana@example.com, pass: {}",
            "For the router use pass: {}, it was reset.",
            "user=dana pass={} host=db",
            "smtp:\n  pass: {}\n  port: 25",
            '{{"user": "dana", "pass": "{}"}}',
            "**Pass:** {}",
            "Run it with PIN={} on the test phone.",
            "export SIM_PIN={}",
            "The voicemail has PIN: {}.",
        )
    ),
    *((sentence, "4821") for sentence in ("PIN={}", "my pin is {}", "the door's PIN code: {} (front)", "APP_PIN={}")),
]
HARMLESS = [
    "The password is always hashed, and the password is longer than before. Make the tests pass: nothing else.",
    "Log in with a password manager. zip -r a.zip src && mkdir -p dist; echo $TOKEN | docker login --password-stdin",
    "Make the login tests pass: swordfish, then tuna. Second pass: imports. Do a cleanup pass: naming.",
    "Review pass: rename the helpers. Pin: numpy and scipy. The pin is loose.",
    "--- PASS: TestLogin (0.01s)\nPASS: tests/login\nPASS=120 FAIL=0 pass=true bypass=cache",
    "LED_PIN=13 DATA_PIN=GPIO17 spin=fast, pin=board.D18 and PIN=$PIN",
    "Pass --secret to the script, and never log the --token argument. Use --no-password here.",
    "We decided to hash every password with argon2id.",
    "Rule for every password: argon2id, never MD5.",
    "The password is hashed. Password: must be 12 characters. The token is short-lived.",
    "Revert 394f81fab87f71aa8938d91ff7a067c524ff344b in session 4892451a-b556-47ae-8737-ba573e850821.",
    "Use Bearer authentication and sk-learn-compatible-estimators-only.",
    "def login(password: str, token: Token | None = None, max_tokens=4096): ...",
    "connect(password=password, token=settings.API_TOKEN, api_key=os.environ['KEY'])",
    "User(name=name, password=hashed_pw)",
    "password = request.form.get('password1')",
    "API_KEY=$API_KEY DB_PASSWORD=${DB_PASSWORD} TOKEN=<your token> SECRET=your-secret-here PWD=/home/dev/shop2",
    "postgres://app:${PASSWORD}@db/shop, git@example.com:acme/shop.git and http://localhost:8080/@me",
    "The primary key: customer_id_v2, and the cache key 394f81fab87f71aa8938d91ff7a067c524ff344b.",
    "Never commit a file that starts with " + PEM.format("BEGIN") + " to git.",
    "비밀번호는 argon2id로 해시한다.",
    "パスワードはKeychainに保存する。",
    "The password is incorrect, the password is optional, and the password for admins is rotated.",
    "The password is always read from the vault. For every password: bcrypt.",
    "class Login:\n    password: SecretStr\n    passphrase: string,\n    pwd: hashedPassword",
    "Drop the --password flag. First pass: sha256, at http://localhost:3000/u/dana@example.com",
]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("sentence", ["Deploy with {}, always.", "ステージングは{}を使う", '"a\\n{}"'])
def test_a_key_is_known_by_its_shape(key, sentence):
    assert mask_secrets(sentence.format(key)) == sentence.format(MASK)


@pytest.mark.parametrize(("sentence", "secret"), INTRODUCED)
def test_a_secret_is_known_by_what_introduces_it(sentence, secret):
    assert mask_secrets(sentence.format(secret)) == sentence.format(MASK)


def test_the_secret_half_of_an_aws_pair_is_known_by_the_id_before_it():
    assert mask_secrets(f"AKIA{'IOSFODNN7EXAMPLE'},{RANDOM}") == f"{MASK},{MASK}"


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_code_and_ids_stay(text):
    assert mask_secrets(text) == text


PIECES = [*KEYS, *HARMLESS, MASK, "password", "TOKEN", "://", "Bearer ", "hunter2", *"=:@\"' \n"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join))
def test_masking_twice_is_masking_once(text):
    once = mask_secrets(text)
    assert mask_secrets(once) == once


@given(st.text(), st.sampled_from(KEYS), st.text())
def test_no_key_survives_whatever_is_around_it(before, key, after):
    assert key not in mask_secrets(f"{before} {key} {after}")


def test_a_turn_that_a_better_masker_reads_differently_keeps_its_id_and_stays_erased():
    turn = Turn(text="Log in with password=mypassword.", session_id="s1", turn_id="1")
    memory = in_memory()
    memory.ingest([turn])
    (stored,) = memory.search("log in", include_evidence=True)
    assert stored.statement == f"Log in with password={MASK}."
    assert stored.id == ids.evidence_id(ids.session_key("generic", "s1"), "human", turn.text)
    assert memory.verify().problems == ()
    memory.erase(memory.plan_erasure(stored.id))
    assert memory.ingest([turn]).erased == 1
