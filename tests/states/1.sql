PRAGMA application_id = 1802531430;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE records (  id INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT NOT NULL REFERENCES streams,  workflow INTEGER NOT NULL REFERENCES workflows, run INTEGER NOT NULL REFERENCES runs,  mutable_id TEXT, rule_set_id TEXT NOT NULL, rule_set_version TEXT NOT NULL,  rule_id TEXT NOT NULL, group_violation_type TEXT, focus_node TEXT,  dimensions TEXT NOT NULL, content_hash TEXT, created INTEGER NOT NULL,  last_updated INTEGER NOT NULL, body TEXT NOT NULL);
INSERT INTO "records" VALUES(1,'validation',1,1,NULL,'rules','1','Serial_Once',NULL,'http://purl.org/cognite/plant/p0','["Uniqueness"]',NULL,1767225600000,1767225600000,'{"externalId": "dq_rules_Serial_Once_p0_ba57b891007e76a371f421a0c46fc994", "ruleSetId": "rules", "ruleSetVersion": "1", "ruleId": "Serial_Once", "jobRunId": "job_Pump_uniqueness_1767225600", "dimensions": ["Uniqueness"], "sourceShape": ["http://purl.org/cognite/plant/Pump/PumpKeys"], "validationType": "single_violation", "passedValidation": false, "resultSeverity": ["Violation"], "failedConstraints": ["dqs:UniquenessConstraint::serial"], "focusNode": "http://purl.org/cognite/plant/p0", "focusNodeInstance": {"space": "plant", "externalId": "p0"}, "resultMessage": "serial \"a\" is shared by 2 instances of Pump", "validationReport": {"view": "Pump", "property": "serial", "value": "a", "count": 2}}');
INSERT INTO "records" VALUES(2,'validation',1,1,NULL,'rules','1','Serial_Once',NULL,'http://purl.org/cognite/plant/p1','["Uniqueness"]',NULL,1767225600000,1767225600000,'{"externalId": "dq_rules_Serial_Once_p1_6c661ddf4b941771b72eb4d000dae8ab", "ruleSetId": "rules", "ruleSetVersion": "1", "ruleId": "Serial_Once", "jobRunId": "job_Pump_uniqueness_1767225600", "dimensions": ["Uniqueness"], "sourceShape": ["http://purl.org/cognite/plant/Pump/PumpKeys"], "validationType": "single_violation", "passedValidation": false, "resultSeverity": ["Violation"], "failedConstraints": ["dqs:UniquenessConstraint::serial"], "focusNode": "http://purl.org/cognite/plant/p1", "focusNodeInstance": {"space": "plant", "externalId": "p1"}, "resultMessage": "serial \"a\" is shared by 2 instances of Pump", "validationReport": {"view": "Pump", "property": "serial", "value": "a", "count": 2}}');
CREATE TABLE rule_set_parts (  rule_set_id TEXT NOT NULL, version TEXT NOT NULL, position INTEGER NOT NULL,  turtle TEXT NOT NULL, file TEXT NOT NULL, lines_before INTEGER NOT NULL,  PRIMARY KEY (rule_set_id, version, position));
INSERT INTO "rule_set_parts" VALUES('rules','1',0,'@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix dqs: <http://purl.org/cognite/dqs#> .
@prefix dq: <http://purl.org/cognite/cdf_dq/DataQuality/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix v: <http://purl.org/cognite/plant/Pump/> .
v:PumpKeys sh:targetClass v:Pump ; dqs:uniquenessConstraint [ dqs:property "serial" ; dqs:ruleId "Serial_Once" ] .
','rulesets/rules.RuleSetVersion.yaml',0);
CREATE TABLE runs (  id INTEGER PRIMARY KEY, workflow INTEGER NOT NULL REFERENCES workflows,  job_run_id TEXT NOT NULL, started INTEGER NOT NULL, outcome TEXT, result TEXT);
INSERT INTO "runs" VALUES(1,1,'job_Pump_uniqueness_1767225600',1767225600000,'failed','{"workflow": "dq-Pump-uniqueness", "job_run_id": "job_Pump_uniqueness_1767225600", "recordsPosted": 2, "recordsSuppressed": 0, "globalRuleResults": [{"ruleId": "Serial_Once", "property": "serial", "result": {"returnedBuckets": 2, "violatingBuckets": 1, "recordsPosted": 2, "recordsSuppressed": 0, "truncated": false}}]}');
CREATE TABLE streams (name TEXT PRIMARY KEY, is_mutable INTEGER NOT NULL);
INSERT INTO "streams" VALUES('validation',0);
CREATE TABLE workflows (  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, view TEXT NOT NULL,  file TEXT NOT NULL, definition TEXT NOT NULL, stream TEXT NOT NULL REFERENCES streams,  cron TEXT, next_run INTEGER, is_retired INTEGER NOT NULL);
INSERT INTO "workflows" VALUES(1,'dq-Pump-uniqueness','Pump','/project/views/Pump.yaml','view: {"space": "plant", "external_id": "Pump", "version": "v1"}
source: {"path": "../pumps.csv"}
indexes: ["serial", "tag"]
shacl_rules: {"ruleset_references": [{"externalId": "rules", "version": "1"}]}
','validation','0 6 * * *',1767247200000,0);
CREATE INDEX runs_by_workflow ON runs (workflow);
CREATE INDEX runs_by_job ON runs (job_run_id);
CREATE INDEX records_by_run ON records (run);
CREATE INDEX records_by_instance ON records (focus_node, workflow, run)  WHERE focus_node IS NOT NULL;
CREATE UNIQUE INDEX mutable_records ON records (stream, mutable_id)  WHERE mutable_id IS NOT NULL;
CREATE INDEX mutable_summaries ON records (workflow)  WHERE mutable_id IS NOT NULL AND focus_node IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('records',2);
COMMIT;
