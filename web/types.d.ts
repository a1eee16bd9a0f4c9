/** The objects of src/server/openapi.yaml, with the keys that the page uses. */
declare namespace Api {
  type Role = "reporter" | "author" | "admin";
  type Rule = "unique" | "notNull" | "distinctCount" | "existsIn";
  type Verdict = "passed" | "failed" | "unasserted" | "error";
  type Comparison = "eq" | "gt" | "gte" | "lt" | "lte";
  type ArchivedStatus = "Resolved" | "Duplicate" | "Invalid" | "Discarded";
  type AnomalyStatus = "Active" | "Acknowledged" | ArchivedStatus;
  type Cell = string | null;

  interface Named {
    id: number;
    name: string;
  }
  interface Page<Item> {
    items: Item[];
    total: number;
    page: number;
    size: number;
    pages: number;
  }
  interface Problem {
    loc: (string | number)[];
    msg: string;
  }
  /** The body of a 409. */
  interface Conflict {
    code: "stale" | "identical_check" | "name_taken" | "open_twin" | "would_archive";
    id?: number;
  }
  interface Skip {
    id: number;
    reason: "unfit" | "stale" | "open_twin" | "missing";
  }
  interface Token {
    name: string;
    role: Role;
    expires: string | null;
    data_roots?: string[];
  }

  interface Datastore extends Named {
    version: number;
    path: string | null;
    url: string | null;
    container_count: number;
    check_count: number;
    warnings: string[];
    synced: string;
    sync_error: string | null;
    webhook: {
      host: string;
      waiting: number;
      last_delivery: string | null;
      last_error: string | null;
    } | null;
  }

  interface ReadOptions {
    format?: string;
    encoding?: string;
    delimiter?: string;
    quote?: string;
    escape?: string;
    skip?: number;
    no_header?: boolean;
    skip_empty_rows?: boolean;
    skip_footer?: number;
    comment?: string;
    pad_short_rows?: boolean;
    records?: string;
    sheet?: string;
    snapshot?: string;
    exclude?: string[];
    allow_missing_columns?: boolean;
    null_values?: string[];
    types?: Record<string, string>;
    index?: boolean;
  }

  interface Field {
    name: string;
    type: string;
  }

  interface Container extends Named {
    version: number;
    datastore: Named;
    path: string | null;
    table: string | null;
    sheet: string | null;
    status: "Available" | "Unreadable" | "Missing";
    error: string | null;
    fields: Field[];
    read_options: ReadOptions;
    check_count: number;
  }

  /** A container that a check compares with. One that has been deleted has only its id. */
  interface Target {
    id: number;
    name: string | null;
    datastore: Named | null;
  }

  interface Check {
    id: number;
    version: number;
    rule_type: Rule;
    name: string | null;
    description: string;
    container: Named;
    datastore: Named;
    fields: { name: string }[];
    period: string[] | null;
    against: Target[];
    references: { container: Target; fields: string[] | null; filter: string | null } | null;
    coverage: number;
    filter: string | null;
    properties: {
      is_element_context?: boolean;
      comparison?: Comparison;
      value?: number;
      mode?: string;
    };
    anomaly_message_field: string | null;
    nulls: string;
    normalize: string[];
    fail_on_empty: boolean;
    severity: string;
    tags: string[];
    status: "Active" | "Draft" | "Discarded" | "Invalid";
    archived_from: "Active" | "Draft" | null;
    problem: string | null;
    open_anomaly_count: number;
    last_result: Result | null;
  }

  /** What a stored result and evidence have in common. */
  interface Outcome {
    result: Verdict;
    message: string | null;
    records: number | null;
    anomalous_records: number | null;
    duplicate_groups?: number | null;
    distinct_count?: number | null;
    missing_keys?: number | null;
    clashing_records?: number | null;
    exact?: boolean;
    period?: string[] | null;
    against?: { clashing_records?: number | null };
  }

  interface Result extends Outcome {
    operation_id: number;
    time: string;
    comparison?: Comparison | null;
    value?: number | null;
    check_changed?: boolean;
    warnings?: string[];
  }
  interface Row {
    file: string;
    row: number | null;
    locator?: Record<string, Cell>;
    line?: number;
    focus_node?: string;
    against?: boolean;
    cells: Cell[];
  }
  interface Group {
    key: Cell[];
    count: number;
    against_count?: number;
    differing_fields: string[];
    uncompared_fields?: string[];
    rows: Row[];
  }

  interface Evidence extends Outcome {
    rule: Rule;
    fields: string[];
    references?: { container: string };
    columns: string[];
    warnings?: string[];
    groups?: Group[];
    failing_rows?: Row[];
    record_anomalies?: Row[];
  }

  interface SuggestedCheck {
    rule: Rule;
    fields: string[];
    coverage?: number | undefined;
    properties?: { comparison: string; value: number };
  }

  interface Suggestions {
    records: number;
    max_fields: number;
    complete: boolean;
    keys: { fields: string[]; anomalous_records: number; doubts: string[] }[];
    checks: SuggestedCheck[];
    warnings: string[];
  }

  interface Operation {
    id: number;
    type: "scan" | "sync";
    datastore: Named;
    container_names: string[] | null;
    schedule_id: number | null;
    result: "queued" | "running" | "success" | "failure" | "aborted";
    message: string | null;
    created: string;
    start_time: string | null;
    end_time: string | null;
    status: {
      total_containers: number;
      containers_analyzed: number;
      records_processed: number;
      checks_passed?: number;
      checks_failed?: number;
      checks_unasserted?: number;
      checks_in_error?: number;
      anomalies_identified?: number;
      step: string | null;
      fraction: number;
    };
  }

  interface Schedule {
    id: number;
    version: number;
    name: string | null;
    type: "scan" | "sync";
    datastore: Named;
    container_names: string[] | null;
    crontab: string;
    deactivated: boolean;
    next_trigger: string | null;
  }

  interface Anomaly {
    id: number;
    version: number;
    type: "shape" | "record";
    status: AnomalyStatus;
    anomalous_records_count: number;
    failed_checks: { quality_check: Check; message: string }[];
    container: Named;
    datastore: Named;
    description: string | null;
    created: string;
    last_seen: string;
    times_seen: number;
    example: { name: string; value: Cell }[] | null;
    check_changed: boolean;
    can_reopen: boolean;
    previous_id: number | null;
    next_id: number | null;
    status_changed: string;
    status_changed_by: string | null;
  }

  interface Workflow {
    name: string;
    view: string;
    cron: string | null;
    next_run: string | null;
    last_run: string | null;
    last_job_run_id?: string | null;
    last_outcome?: "passed" | "failed" | "error" | "unfinished" | null;
    last_result: WorkflowRun | null;
    last_completed: { time: string; job_run_id: string; result: WorkflowRun } | null;
  }

  interface WorkflowRun {
    recordsPosted: number;
    recordsSuppressed: number;
    globalRuleResults: RuleResult[];
    error?: { code: string; message: string };
  }

  interface RuleResult {
    ruleId: string;
    result: { returnedBuckets: number; violatingBuckets: number };
  }

  interface ValidationRecord {
    ruleId: string;
    jobRunId: string;
    groupViolationType?: "value_overflow" | "global_overflow" | "pass";
    focusNode?: string;
    focusNodeInstance?: { space: string; externalId: string };
    resultMessage: string;
    validationReport: { instances?: number };
    createdTime: number;
  }

  /** What each list holds, by its path. */
  interface Lists {
    datastores: Datastore;
    containers: Container;
    "quality-checks": Check;
    [history: `quality-checks/${number}/history`]: Result;
    operations: Operation;
    "operations/schedule": Schedule;
    anomalies: Anomaly;
    workflows: Workflow;
    records: ValidationRecord;
  }
}

/** What an element can hold. Text is never parsed, and false and null leave nothing. */
type Content = Node | string | number | false | null | undefined | Content[];

/** Query parameters. A list repeats its name, and empty values are left out. */
type Query = Record<string, string | number | boolean | null | undefined | string[]>;

/** What a form's controls hold, by name: a text, or the values that are ticked. */
type FormValues = Record<string, string[]>;

/** A class of theme.css, which gives a colour and a sign. */
type Tone = "good" | "bad" | "wary" | "broken" | "idle" | "busy";

/** How a state is shown. */
type Look = [tone: Tone, label: string];

/** The id or name in a route, and the route's query. */
interface Place {
  id: string;
  query: Record<string, string>;
}

/** Loads what a route shows, which has one h1. */
type View = (place: Place) => Promise<Content>;
