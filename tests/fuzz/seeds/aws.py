"""Seeds of the AWS target: pages of a listing, keys, profiles and URLs."""

import json


def element(name, *parts):
    return f"<{name}>{''.join(map(str, parts))}</{name}>"


def page(random, count):
    def entry():
        key = random.choice(["a+b", "%C3%A9%2F", "&amp;&#233;", "<![CDATA[<]]>", "t/"])
        size = element("Size", random.randrange(10**9))
        return element("Contents", element("Key", key), element("ETag", "&quot;1&quot;"), size)

    return "<?xml version='1.0'?>" + element(
        "ListBucketResult",
        element("KeyCount", count),
        element("IsTruncated", random.choice(["true", "false"])),
        element("NextContinuationToken", "a/b="),
        *(entry() for _ in range(count)),
        element("EncodingType", "url"),
    )


def seeds(random):
    texts = [page(random, count) for count in range(5)]
    texts.append(element("Error", element("Code", "SlowDown"), element("Region", "eu-north-1")))
    for expiry in ("2026-01-31T12:00:00Z", "2026-01-31 12:00:00.25+01:00"):
        keys = {"AccessKeyId": "a", "SecretAccessKey": "b", "Token": "c", "Expiration": expiry}
        texts += [json.dumps(keys), element("Credentials", *map(element, keys, keys.values()))]
    texts += [
        "\ufeff# note\r\n[default]\r\nRegion: a ; b\r\nservices = s\r\n",
        "[profile 'a b']\ncredential_process = c # d\n[services s]\ns3 =\n  endpoint_url = e\n",
        "s3a://b/in/a/b.csv",
        "HTTP://me:pw@H:80/%69n/.a/%252e/b;c?d=../",
    ]
    return [text.encode() for text in texts]
