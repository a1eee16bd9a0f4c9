"""Data at s3:// and https://, which must give the answers that it gives on a disk."""

import gzip
import hashlib
import json
import re
from urllib.parse import quote

import pytest
from object_store import KEY_ID, SECRET
from werkzeug import Request, Response

pytestmark = pytest.mark.integration
pytest_plugins = ["object_store"]

CHECKS = ("--primary-key", "id", "--distinct-count", "id = 3")
CSV = '\ufeffOrders\r\n\r\nid;note\r\n007;"a\r\nb"\r\n7;c\r\n007;d\r\n;e\r\n'
FILES = {
    "t.csv": CSV,
    "t.csv.gz": gzip.compress(CSV.encode()),
    "t.jsonl": '{"id": 90000000000000000001}\n{"id": 90000000000000000002}\n{}\n{"id": null}\n',
    "t.ttl": "<urn:a> <urn:x/id> 1 .\n<urn:b> <urn:x/id> 1 .\n",
}


def assert_same(keyproof, base, *paths, checks=CHECKS):
    """The whole report is the same at `base` as in the test's folder."""
    here = keyproof.check(*paths, *checks)
    there = keyproof.check(*(f"{base}/{path}" for path in paths), *checks)
    assert (here.status, there.status) == (1, 1), here.stderr + there.stderr
    shown = json.loads(there.stdout.replace(f"{base}/", ""))
    assert shown["checks"] == here.checks
    assert shown["warnings"] == here.report["warnings"]


@pytest.mark.parametrize("name", [*FILES, "t.parquet"])
def test_a_file_gives_the_same_report_anywhere(keyproof, write, write_parquet, bucket, site, name):
    bucket.upload(
        write(name, FILES[name]) if name in FILES else write_parquet(name, {"id": [1, 1]})
    )
    assert_same(keyproof, bucket.url, name)
    assert_same(keyproof, site.url, name)


def test_folders_and_patterns_choose_the_same_files(keyproof, write, bucket, tmp_path):
    for name in ["d=1/a", "d=1/b", "d=2/a", "d=2/x/a", "d=2-b/a", "_temporary/a", ".a", "_old"]:
        write(f"t/{name}.csv", "id\n1\n")
    write("t/_SUCCESS", "")
    bucket.upload(tmp_path / "t")
    bucket.put("t/d=1/", "")
    bucket.put("t-other/a.csv", "id\n1\n")
    checks = ("--unique", "id", "--unique", "id,d")
    for paths in (["t"], ["t/d=?/{a,b}.csv"], ["t/**/a.csv"], ["t/d=1/", "t/d=2/a.csv"]):
        assert_same(keyproof, bucket.url, *paths, checks=checks)


def test_odd_keys_are_only_keys(keyproof, write_parquet, bucket, tmp_path):
    for name in ("a b", "a+b", "a%20b", "a[1]", "a1", "a*", "it's", "é#?"):
        write_parquet(f"t/{name}.parquet", {"id": [1]})
    bucket.upload(tmp_path / "t")
    assert_same(keyproof, bucket.url, "t")


def test_a_long_text_comes_whole(keyproof, bucket):
    rows = "".join(f"{n},{'x' * 1000}\n" for n in (*range(9000), 0))
    run = keyproof.check(bucket.put("t.csv", "id,note\n" + rows), "--unique", "id")
    assert (run.only["records"], run.only["anomalous_records"]) == (9001, 2)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_server_without_ranges(keyproof, write, write_parquet, site, name):
    write("t.csv", CSV)
    write_parquet("t.parquet", {"id": [1, 1]})
    site.sends_ranges = False
    assert_same(keyproof, site.url, name)


def test_check_files_and_views_take_urls(keyproof, write, project, bucket, tmp_path):
    url = bucket.upload(tmp_path / "pumps.csv")
    check = {"rule": "unique", "container": "pumps", "fields": ["serial"]}
    write(
        "checks/a.json", json.dumps({"containers": {"pumps": {"path": "${P}"}}, "checks": [check]})
    )
    assert keyproof.check("-c", "checks", env={"P": url}).only["anomalous_records"] == 2
    project.deploy()
    posted, _ = project.counts()
    project.view(source={"path": url})
    project.deploy()
    (tmp_path / "pumps.csv").unlink()
    assert posted > 0
    assert project.counts() == (0, posted)


def test_the_server_refuses_urls_outside_its_roots(server, site):
    body = {"name": "web", "path": f"{site.url}/?sig={SECRET}"}
    asked = []
    site.watcher = asked.append
    answer = server.request("POST", "datastores", body)
    assert (answer.status, asked) == (422, [])
    assert SECRET not in answer.fault[1]


def is_signed(request, service, secret):
    """By botocore, from the request's meaning and not its spelling, as AWS does it."""
    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    pattern = r"AWS4-HMAC-SHA256 Credential=(.*?)/\d+/(.*?)/.*SignedHeaders=(.*), Signature=(.*)"
    key, region, names, signature = re.fullmatch(pattern, request.headers["Authorization"]).groups()
    needed = {name.lower() for name, _ in request.headers if name.lower().startswith("x-amz-")}
    again = AWSRequest(
        request.method,
        f"http://{request.host}{quote(request.path)}",
        {name: request.headers[name] for name in needed | {"host"}},
        params=request.args.to_dict(),
    )
    again.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = S3SigV4Auth(Credentials(key, secret), service, region)
    text = signer.string_to_sign(again, signer.canonical_request(again))
    body = Request(request.environ).get_data()
    return (signature, names, request.headers["X-Amz-Content-SHA256"]) == (
        signer.signature(text, again),
        ";".join(sorted(needed | {"host"})),
        hashlib.sha256(body).hexdigest(),
    )


def test_signatures_are_those_that_botocore_makes(keyproof, write, bucket):
    def verify(request):
        is_for_sts = request.method == "POST"
        secret = SECRET if is_for_sts else "the/role's+secret"
        asked.append(
            (request.headers.get("X-Amz-Security-Token"), request.headers["Authorization"])
        )
        if not is_signed(request, "sts" if is_for_sts else "s3", secret):
            return Response(status=418)
        if is_for_sts:
            return Response(
                "<Credentials><AccessKeyId>ROLE</AccessKeyId><SessionToken>it's a token"
                "</SessionToken><SecretAccessKey>the/role's+secret</SecretAccessKey>"
                "<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>"
            )
        request.environ["QUERY_STRING"] += "&max-keys=2" * ("prefix" in request.args)
        return None

    names = ["a b", "a+b", "a%20b", "a~*'(!)", "é#?", "a&b=c;:@,$"]
    for name in names:
        bucket.put(f"t +=&é/{name}.csv", "id\n1\n")
    write(
        ".aws/config",
        f"[default]\nrole_arn = arn:aws:iam::1:role/a\nsource_profile = default\n"
        f"region = eu-north-1\naws_access_key_id = {KEY_ID}\naws_secret_access_key = {SECRET}\n",
    )
    asked = []
    bucket.watch(verify)
    env = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
    run = keyproof.check(f"{bucket.url}/t +=&é", "--unique", "id", env=env)
    assert (run.status, run.only["records"]) == (1, len(names)), run.stderr
    assert {token for token, _ in asked[1:]} == {"it's a token"}
    assert all("ROLE/" in sent and "/eu-north-1/s3/" in sent for _, sent in asked[1:])


def test_without_keys_only_public_objects_are_read(keyproof, bucket, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    private = bucket.put("private.csv", "id\n1\n")
    assert "only one of" in keyproof.check(private, "--unique", "id").stderr
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "set AWS_ACCESS_KEY_ID" in keyproof.check(private, "--unique", "id").stderr
    public = bucket.put("public.csv", "id\n1\n", ACL="public-read")
    assert keyproof.check(public, "--unique", "id").status == 0


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("none.csv", "no object matches"),
        ("*.parquet", "no object matches"),
        ("notes/", "has no CSV, JSON, Parquet"),
        ("ice", "the Iceberg table"),
        ("ice/data/*.csv", "an Iceberg table"),
    ],
)
def test_nothing_passes_for_want_of_data(keyproof, bucket, key, words):
    for name in ("notes/a.md", "ice/data/a.csv", "ice/metadata/v1.metadata.json"):
        bucket.put(name, "id\n1\n")
    run = keyproof.check(f"{bucket.url}/{key}", "--unique", "id")
    assert run.status == 2
    assert words in run.stderr


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_an_object_that_changes_is_an_error(keyproof, write, write_parquet, bucket, name):
    def store(ids):
        text = "id\n" + "".join(f"{n}\n" for n in ids)
        return bucket.upload(
            write(name, text) if "csv" in name else write_parquet(name, {"id": ids})
        )

    def replace_before_reading(request):
        if request.method == "GET" and request.path.endswith(name):
            bucket.server.watchers.clear()
            store([1, 2])

    store([2, 2])
    bucket.watch(replace_before_reading)
    run = keyproof.check(bucket.url, "--unique", "id")
    assert run.status == 2
    assert "changed" in run.stderr


def test_no_redirect_leads_from_https_to_http(keyproof, site, web):
    site.watcher = lambda request: Response(status=302, headers={"Location": f"{web.url}/t.csv"})
    run = keyproof.check(f"{site.url}/t.csv", "--unique", "id")
    assert (run.status, "not https://" in run.stderr, web.requests) == (2, True, [])


def test_an_expired_url_says_so(keyproof, site):
    site.watcher = lambda request: Response(status=403)
    run = keyproof.check(f"{site.url}/t.csv?sig={SECRET}", "--unique", "id")
    assert run.status == 2
    assert "expired" in run.stderr


def test_an_unknown_authority_is_refused(keyproof, write, site, monkeypatch):
    write("t.csv", "id\n1\n")
    monkeypatch.delenv("SSL_CERT_FILE")
    run = keyproof.check(f"{site.url}/t.csv", "--unique", "id")
    assert run.status == 2
    assert "SSL_CERT_FILE" in run.stderr


@pytest.mark.parametrize(
    ("name", "form", "status"),
    [
        ("t.csv", "html", 1),
        ("t.parquet", "json", 1),
        ("none.csv", "html", 2),
        ("text.parquet", "junit", 2),
        ("t.db", "text", 2),
    ],
)
def test_a_urls_secrets_are_sent_and_never_shown(
    keyproof, write, write_parquet, site, tmp_path, name, form, status
):
    def demand_secrets(request):
        login = request.authorization
        is_known = login and (login.password, request.args.get("sig")) == (SECRET, SECRET)
        return None if is_known else Response(status=401)

    write("t.csv", CSV)
    write("text.parquet", CSV)
    write_parquet("t.parquet", {"id": [1, 1]})
    site.watcher = demand_secrets
    url = site.url.replace("//", f"//{KEY_ID}:{SECRET}@") + f"/{name}?sig={SECRET}"
    run = keyproof("check", url, *CHECKS, "--format", form, "--failed-rows", "rows.csv")
    assert run.status == status, run.stderr
    written = (
        run.stdout
        + run.stderr
        + (status == 1) * "".join(file.read_text() for file in tmp_path.glob("rows.csv"))
    )
    assert f"{site.url}/{name}" in written
    assert SECRET not in written
    assert KEY_ID not in written


@pytest.mark.parametrize(
    "url",
    [
        "s3://id:{}@bucket/t.csv",
        "s3://bucket/t.csv?s3_secret_access_key={}",
        "https://me:a/{}@localhost:1/t.csv",
        "https://me:{}@localhost:1/t.sqlite",
        "HTTPS://me:{}@localhost:1/t.csv",
    ],
)
def test_a_bad_url_is_not_repeated(keyproof, bucket, url):
    run = keyproof("check", url.format(SECRET), "--unique", "id", "--format", "html")
    assert run.status == 2
    assert SECRET not in run.stdout + run.stderr


def test_a_refusal_does_not_echo_the_session_token(keyproof, bucket):
    url = bucket.put("t/a.csv", "id\n1\n").removesuffix("a.csv")
    echo = f"<Error><Code>SignatureDoesNotMatch</Code><Request>{SECRET}</Request></Error>"
    bucket.watch(lambda request: Response(echo, status=403))
    run = keyproof.check(url, "--unique", "id", env={"AWS_SESSION_TOKEN": SECRET})
    assert run.status == 2
    assert SECRET not in run.stdout + run.stderr
