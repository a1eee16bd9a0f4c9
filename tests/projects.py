"""A project of one view, Pump, for tests of deploys and runs."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass

PREFIXES = """\
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix dqs: <http://purl.org/cognite/dqs#> .
@prefix dq: <http://purl.org/cognite/cdf_dq/DataQuality/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix v: <http://purl.org/cognite/plant/Pump/> .
"""
WORKFLOW = "dq-Pump-uniqueness"


def shape(*properties, target="Pump"):
    """A constraint for each property. "tag=Tag_Once" gives the rule an id."""
    rules = []
    for name, _, rule in (item.partition("=") for item in properties):
        rule_id = f'; dqs:ruleId "{rule}"' if rule else ""
        rules.append(f'[ dqs:property "{name}" {rule_id} ]')
    constraints = ", ".join(rules)
    return f"v:{target}Keys sh:targetClass v:{target} ; dqs:uniquenessConstraint {constraints} .\n"


def nodes(records):
    return sorted(r["focusNodeInstance"]["externalId"] for r in records if "focusNode" in r)


def kinds(records):
    return [r.get("groupViolationType", "single") for r in records]


@dataclass
class Project:
    keyproof: object
    write: object

    @property
    def state(self):
        return self.keyproof.folder / ".keyproof/state.db"

    def rules(self, turtle, version="1", name="rules"):
        document = {"ruleSetExternalId": name, "version": version, "rules": [PREFIXES + turtle]}
        self.write(f"rulesets/{name}.RuleSetVersion.yaml", json.dumps(document, ensure_ascii=False))

    def view(self, name="Pump", version="1", **keys):
        view = {
            "view": {"space": "plant", "external_id": name, "version": "v1"},
            "source": {"path": "../pumps.csv"},
            "indexes": ["serial", "tag"],
            "shacl_rules": {"ruleset_references": [{"externalId": "rules", "version": version}]},
        } | keys
        lines = (f"{key}: {json.dumps(value)}\n" for key, value in view.items())
        self.write(f"views/{name}.yaml", "".join(lines))

    def serials(self, serials, time=1):
        """Pumps p0, p1, ... with these serials."""
        rows = (f"p{index},{time},{serial}\n" for index, serial in enumerate(serials))
        self.write("pumps.csv", "externalId,lastUpdatedTime,serial\n" + "".join(rows))

    def deploy(self, *arguments):
        done = self.keyproof("deploy", ".", "--format", "json", *arguments)
        assert done.status == 0, done.stderr
        return done

    def refusal(self):
        """Why a deploy is refused, having seen that it changes nothing."""
        before = self.state.exists() and self.state.read_bytes()
        done = self.keyproof("deploy", ".")
        assert (done.status, done.stdout) == (2, "")
        assert (self.state.exists() and self.state.read_bytes()) == before
        return done.stderr

    def run(self, *arguments, name=WORKFLOW):
        return self.keyproof("run", name, *arguments)

    def counts(self, *arguments):
        """Runs the workflow: how many records it posted, and how many it suppressed."""
        result = self.run(*arguments).report
        assert "error" not in result
        return result["recordsPosted"], result["recordsSuppressed"]

    def due(self, now):
        done = self.keyproof("run", "--due", "--now", now)
        return [json.loads(line)["workflow"] for line in done.stdout.splitlines()]

    def workflows(self):
        return self.keyproof("workflows", "--format", "json").report

    def records(self, *arguments):
        done = self.keyproof("records", "--format", "jsonl", *arguments)
        assert done.status == 0, done.stderr
        return [json.loads(line) for line in re.findall(".+", done.stdout)]


def restore(dump, state, folder):
    """Makes a state file from one of tests/states/, as if it had been written in this folder."""
    state.parent.mkdir()
    with closing(sqlite3.connect(state)) as database:
        database.executescript(dump.read_text().replace("/project", str(folder)))
