ruleSetExternalId: pump_rules
version: "1.0.0"
