"""Where keys come from. Every issuer is a stand-in on loopback."""

import json
import time
from datetime import datetime, timezone
from urllib.parse import parse_qsl

import pytest
from stand_ins import Answer

SECRET = "hunter2"
ROLES = "latest/meta-data/iam/security-credentials/"


def issued(name, expiry="2999-01-01T00:00:00Z", token="Token"):
    keys = {"AccessKeyId": name, "SecretAccessKey": SECRET, token: f"{name}-token"}
    return keys | {"Expiration": expiry}


def profile(name):
    return f"aws_access_key_id = {name}\naws_secret_access_key={SECRET}\n"


@pytest.fixture
def issuer(stand_in, s3, monkeypatch):
    """STS, which names keys after the role; a container's agent; and EC2's metadata service."""

    def issue(request, answer):
        if request.method == "POST":
            keys = issued(dict(parse_qsl(request.body.decode()))["RoleArn"], token="SessionToken")
            members = "".join(f"<{name}>{text}</{name}>" for name, text in keys.items())
            return Answer(body=f"<A><B><Credentials>{members}</Credentials></B></A>")
        if request.path == "agent":
            return Answer(body=json.dumps(issued("container")))
        if request.method == "PUT" and "X-aws-ec2-metadata-token-ttl-seconds" in request.headers:
            return Answer(body="pass")
        if request.headers["X-aws-ec2-metadata-token"] != "pass":
            return Answer(401)
        return Answer(body={ROLES: "r\n", ROLES + "r": json.dumps(issued("ec2"))}[request.path])

    server = stand_in()
    server.alter = issue
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", server.url)
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.url)
    return server


@pytest.fixture
def run(keyproof, s3, issuer):
    def run_with(**env):
        s3.requests.clear()
        done = keyproof.check("s3://lake/t.csv", "--unique", "id", env=env)
        assert SECRET not in done.stdout + done.stderr
        return done

    s3.files["lake/t.csv"] = b"id\n1\n"
    return run_with


@pytest.fixture
def signer(run, s3):
    """signer(**env): the id of the keys that S3 is asked with."""

    def find(**env):
        done = run(**env)
        assert done.status == 0, done.stderr
        return s3.requests[0].credential[0]

    return find


def test_the_order_of_places(signer, write, issuer, s3):
    write("token", "identity\n")
    write("keys", "[default]\n" + profile("profile"))
    places = {
        None: {"KEYPROOF_S3_UNSIGNED": "1"},
        "env": {"AWS_ACCESS_KEY_ID": "env", "AWS_SECRET_ACCESS_KEY": SECRET},
        "profile": {"AWS_SHARED_CREDENTIALS_FILE": "~/keys"},
        "web": {"AWS_WEB_IDENTITY_TOKEN_FILE": "token", "AWS_ROLE_ARN": "web"},
        "container": {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{issuer.url}/agent"},
        "ec2": {"KEYPROOF_EC2_ROLE": "1"},
    }
    for name in list(places):
        assert signer(**{key: text for env in places.values() for key, text in env.items()}) == name
        token = f"{name}-token" if name in ("web", "container", "ec2") else None
        assert s3.requests[0].headers["X-Amz-Security-Token"] == token
        del places[name]
    assert dict(parse_qsl(issuer.requests[0].body.decode()))["WebIdentityToken"] == "identity"


def test_ec2_is_asked_only_when_the_user_says_so(run, signer, write, issuer, s3):
    write(".aws/config", "[profile machine]\ncredential_source = Ec2InstanceMetadata\n")
    assert signer() is None
    s3.alter = lambda request, answer: Answer(403)
    assert "KEYPROOF_EC2_ROLE=1" in run(KEYPROOF_EC2_ROLE="0").stderr
    assert "forbids" in run(KEYPROOF_EC2_ROLE="1", AWS_EC2_METADATA_DISABLED="true").stderr
    assert issuer.requests == []
    s3.alter = lambda request, answer: answer
    assert signer(AWS_PROFILE="machine") == "ec2"


def test_profiles(signer, write, issuer, s3, monkeypatch):
    write("keys.json", json.dumps({"Version": 1} | issued("process", token="SessionToken")))
    write("token", "identity")
    write(".aws/credentials", f"\ufeff[base]\r\n{profile('base # mine')}[self]\r{profile('own')}")
    monkeypatch.delenv("AWS_ENDPOINT_URL_STS")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    settings = {
        "base": f"{profile('overruled')}Region: eu-north-1",
        "process": "credential_process = cat\n  'keys.json'",
        "role": "role_arn = role\nsource_profile = process\nexternal_id = a&b",
        "chain": "role_arn = chain\nsource_profile = role",
        "self": "role_arn = self\nsource_profile = self",
        "web": "role_arn = web\nweb_identity_token_file = token",
    }
    sections = [
        f"[profile {name}] ; note\n{text}\nservices = local\nendpoint_url = {s3.url}/\n"
        for name, text in settings.items()
    ]
    sections.append(f"[services local]\nsts =\n  endpoint_url = {issuer.url}\n")
    write(".aws/config", "\n".join(sections))
    for name in settings:
        assert signer(AWS_PROFILE=name) == name
        assert s3.requests[0].credential[1] == ("eu-north-1" if name == "base" else "us-east-1")
    askers = [sent.credential[0] for sent in issuer.requests]
    assert askers == ["process", "process", "role", "own", None]
    assert dict(parse_qsl(issuer.requests[0].body.decode()))["ExternalId"] == "a&b"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sso_session = firm", "aws configure export-credentials --profile p"),
        ("role_arn = r\nmfa_serial = 1\nsource_profile = p", "export-credentials"),
        ("role_arn = r\nsource_profile = p", "in a circle"),
        ("role_arn = r\nsource_profile = q", "no profile 'q'"),
        ("role_arn = r", "no keys with which"),
        ("aws_access_key_id = a", "only one of"),
        (SECRET, ".aws/config:2: "),
        (f"credential_process = echo {SECRET}", "lacks AccessKeyId"),
        (f"credential_process = echo {SECRET}; exit 3", "status 3"),
        ("credential_process = yes", "too much"),
        ("region = a.test/", "not a name like"),
    ],
)
def test_a_profile_that_gives_no_keys_is_an_error(run, write, s3, text, words):
    write(".aws/config", f"[profile p]\n{text}\n")
    done = run(AWS_PROFILE="p")
    assert (done.status, words in done.stderr, s3.requests) == (2, True, []), done.stderr


def test_a_containers_token(run, signer, write, issuer, stand_in):
    write("token", f"{SECRET}-file\n")
    env = {
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{issuer.url}/agent",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN": SECRET,
    }
    assert signer(**env) == signer(**env, AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE="token")
    tokens = [sent.headers["Authorization"] for sent in issuer.requests]
    assert tokens == [SECRET, f"{SECRET}-file"]
    assert "line break" in run(**env | {"AWS_CONTAINER_AUTHORIZATION_TOKEN": "a\nB: c"}).stderr
    other = stand_in()
    issuer.alter = lambda request, answer: Answer(307, SECRET, {"Location": other.url})
    assert ("answered 307" in run(**env).stderr, other.requests) == (True, [])


def test_keys_are_renewed_in_time_and_serve_the_whole_run(keyproof, write, issuer, s3):
    def issue(request, answer):
        count = len(issuer.requests)
        expiry = datetime.fromtimestamp(time.time() + (2 if count == 1 else 9000), timezone.utc)
        return Answer(body=json.dumps(issued(f"key{count}", expiry.isoformat())))

    def outlast_half(request, answer):
        time.sleep(1 if len(s3.requests) == 1 else 0)
        return answer

    issuer.alter, s3.alter = issue, outlast_half
    s3.files = {f"lake/{name}.csv": b"id\n1\n" for name in "abc"}
    containers = {name: {"path": f"s3://lake/{name}.csv"} for name in "abc"}
    checks = [{"rule": "unique", "container": name, "fields": ["id"]} for name in "abc"]
    write("checks.json", json.dumps({"containers": containers, "checks": checks}))
    env = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": issuer.url}
    assert keyproof.check("-c", "checks.json", env=env).status == 0
    assert [sent.credential[0] for sent in s3.requests] == ["key1", "key2", "key2"]
