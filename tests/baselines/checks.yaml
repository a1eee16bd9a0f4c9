# version-1.jsonl was written for these checks, and must fit them for good.
containers:
  events: {path: events.jsonl}
  typed: {path: events.jsonl, types: {at: timestamp, price: "decimal(9,2)", share: double}}
checks:
  - {rule: unique, container: events, fields: [user]}
  - {rule: unique, container: events, fields: [user], name: folded, normalize: [trim, casefold], nulls: skip-any}
  - {rule: unique, container: events, fields: [detail], filter: "n >= {{ least }}"}
  - {rule: unique, container: typed, fields: [at, price, share]}
