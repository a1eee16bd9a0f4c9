view: {space: plant, external_id: Pump, version: v1}
source: {path: ../data/pumps.csv}
indexes: [serial]
instance_spaces: [north, south]
uniqueness_cron: "0 */4 * * *"
shacl_rules:
  ruleset_references: [{externalId: pump_rules, version: "1.0.0"}]
