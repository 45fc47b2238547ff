-- +goose Up
-- Each id is a hash of the names beside it, so a key is short whatever the names hold.
-- CPU is in cores, memory in bytes, and money per month.

CREATE TABLE plimsoll.runs (
    id                  uuid PRIMARY KEY,
    -- The order in which runs began. A run's own clock can be set, so it orders nothing.
    seq                 bigint GENERATED ALWAYS AS IDENTITY,
    cluster             text NOT NULL,
    name                text NOT NULL,
    status              text NOT NULL CHECK (status IN ('running', 'complete', 'partial', 'failed', 'abandoned')),
    error               text,
    clock               timestamptz NOT NULL,
    history_start       timestamptz,
    version             text NOT NULL,
    namespaces          text[] NOT NULL,
    cpu_price           float8,
    memory_price        float8,
    started_at          timestamptz NOT NULL DEFAULT now(),
    deadline            timestamptz NOT NULL,
    finished_at         timestamptz,
    shards              integer,
    missing_shards      integer[],
    -- Set once the results are stored, to a token of the call that stored them.
    saved_by            text,
    pruned              boolean NOT NULL DEFAULT false,
    replaced_node_plans boolean NOT NULL DEFAULT false,
    warnings            jsonb NOT NULL DEFAULT '[]',
    workloads           integer,
    with_advice         integer,
    with_changes        integer,
    at_risk             integer,
    requests_cost       float8,
    requests_savings    float8,
    nodes               integer,
    score               float8,
    removable_now       integer,
    removable_rightsized integer
);
CREATE INDEX ON plimsoll.runs (cluster, seq);

CREATE TABLE plimsoll.shards (
    run_id uuid NOT NULL REFERENCES plimsoll.runs ON DELETE CASCADE,
    count  integer NOT NULL,
    index  integer NOT NULL,
    part   bytea NOT NULL,
    PRIMARY KEY (run_id, count, index)
);
ALTER TABLE plimsoll.shards ALTER part SET STORAGE EXTERNAL; -- compressed already

CREATE TABLE plimsoll.workloads (
    id                   uuid PRIMARY KEY,
    cluster              text NOT NULL,
    namespace            text NOT NULL,
    kind                 text NOT NULL,
    name                 text NOT NULL,
    team                 text,
    run_seq              bigint NOT NULL,
    run_name             text NOT NULL,
    clock                timestamptz NOT NULL,
    first_seen           timestamptz,
    revision             text,
    replicas             integer,
    pod_hours            float8,
    cost                 float8,
    savings              float8,
    at_risk              boolean NOT NULL,
    applied_revision     text,
    applied_at           timestamptz,
    regressed            boolean,
    realised             float8,
    hours_since          integer,
    oom_kills_before     float8,
    oom_kills_since      float8,
    throttled_before     float8,
    throttled_since      float8,
    mean_replicas_before float8,
    mean_replicas_since  float8
);
CREATE INDEX ON plimsoll.workloads (cluster);

-- The whole advice as JSON, for the next run. It is apart so that the views scan narrow rows.
CREATE TABLE plimsoll.documents (
    workload_id uuid PRIMARY KEY,
    advice      bytea NOT NULL
);

CREATE TABLE plimsoll.containers (
    workload_id            uuid NOT NULL,
    name                   text NOT NULL,
    sidecar                boolean NOT NULL,
    injected               boolean NOT NULL,
    cpu_request            float8,
    cpu_limit              float8,
    cpu_reserved           float8,
    cpu_above_request      float8,
    cpu_advised_request    float8,
    cpu_advised_limit      float8,
    cpu_reason             text,
    cpu_rule               text,
    cpu_explanation        text,
    cpu_p50                float8,
    cpu_p95                float8,
    cpu_max                float8,
    cpu_covered_hours      integer NOT NULL,
    cpu_exceeded           float8,
    memory_request         bigint,
    memory_limit           bigint,
    memory_reserved        bigint,
    memory_above_request   float8,
    memory_advised_request bigint,
    memory_advised_limit   bigint,
    memory_reason          text,
    memory_rule            text,
    memory_explanation     text,
    memory_p50             bigint,
    memory_p95             bigint,
    memory_max             bigint,
    memory_covered_hours   integer NOT NULL,
    memory_exceeded        float8,
    startup_max            float8,
    throttled              float8,
    oom_kills              integer NOT NULL
);
CREATE INDEX ON plimsoll.containers (workload_id);

CREATE TABLE plimsoll.autoscalers (
    workload_id                 uuid PRIMARY KEY,
    action                      text NOT NULL,
    reason                      text,
    message                     text,
    min_replicas                integer,
    max_replicas                integer,
    target                      integer,
    replicas                    integer,
    metrics                     jsonb,
    present_min_replicas        integer,
    present_max_replicas        integer,
    present_target              integer,
    present_core_hours          float8,
    present_overloaded_minutes  integer,
    present_minutes_at_maximum  integer,
    proposed_core_hours         float8,
    proposed_overloaded_minutes integer,
    proposed_minutes_at_maximum integer,
    held_out_passed             boolean,
    cycle_hours                 integer,
    forecast_peak               float8
);

CREATE TABLE plimsoll.findings (
    workload_id uuid NOT NULL,
    severity    text NOT NULL,
    reason      text NOT NULL,
    message     text NOT NULL
);
CREATE INDEX ON plimsoll.findings (workload_id);

-- A row with a container is about its resources, and one without is about the workload's scaling.
CREATE TABLE plimsoll.changes (
    cluster             text NOT NULL,
    namespace           text NOT NULL,
    kind                text NOT NULL,
    name                text NOT NULL,
    team                text,
    container           text,
    clock               timestamptz NOT NULL,
    run_name            text NOT NULL,
    revision            text,
    savings             float8,
    cpu_request         float8,
    memory_request      bigint,
    old_cpu_request     float8,
    old_cpu_limit       float8,
    old_memory_request  bigint,
    old_memory_limit    bigint,
    old_min_replicas    integer,
    old_max_replicas    integer,
    old_target          integer,
    old_replicas        integer,
    new_cpu_request     float8,
    new_cpu_limit       float8,
    new_memory_request  bigint,
    new_memory_limit    bigint,
    new_min_replicas    integer,
    new_max_replicas    integer,
    new_target          integer,
    new_replicas        integer
);
CREATE INDEX ON plimsoll.changes (cluster, clock);

CREATE TABLE plimsoll.reviews (
    seq         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workload_id uuid NOT NULL,
    cluster     text NOT NULL,
    namespace   text NOT NULL,
    kind        text NOT NULL,
    name        text NOT NULL,
    team        text,
    decision    text NOT NULL,
    revision    text,
    note        text,
    until       timestamptz,
    savings     float8,
    recorded_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Recorded as it was made, and not copied by a run.
    first_hand  boolean NOT NULL,
    -- When it was replaced or withdrawn.
    ended_at    timestamptz
);
CREATE UNIQUE INDEX ON plimsoll.reviews (workload_id) WHERE ended_at IS NULL;

-- The rates as they stood at as_of, and what the realised rate has added up to since the month began.
CREATE TABLE plimsoll.savings (
    cluster   text NOT NULL,
    month     date NOT NULL,
    namespace text NOT NULL,
    team      text NOT NULL, -- empty for none
    as_of     timestamptz NOT NULL,
    workloads integer NOT NULL DEFAULT 0,
    cost      float8 NOT NULL DEFAULT 0,
    proposed  float8 NOT NULL DEFAULT 0,
    growth    float8 NOT NULL DEFAULT 0,
    approved  float8 NOT NULL DEFAULT 0,
    realised  float8 NOT NULL DEFAULT 0,
    accrued   float8 NOT NULL DEFAULT 0
);
CREATE INDEX ON plimsoll.savings (cluster, month);

CREATE TABLE plimsoll.node_pools (
    cluster              text NOT NULL,
    name                 text NOT NULL,
    run_name             text NOT NULL,
    clock                timestamptz NOT NULL,
    nodes                integer NOT NULL,
    score                float8,
    cpu_allocatable      float8,
    cpu_requests         float8,
    cpu_limits           float8,
    memory_allocatable   bigint,
    memory_requests      bigint,
    memory_limits        bigint,
    excess               float8,
    shortfall            float8,
    cost                 float8,
    removable_now        integer NOT NULL,
    savings_now          float8,
    removable_rightsized integer NOT NULL,
    savings_rightsized   float8,
    shortfall_rightsized float8
);

CREATE TABLE plimsoll.nodes (
    cluster            text NOT NULL,
    pool               text NOT NULL,
    name               text NOT NULL,
    instance_type      text,
    pods               integer NOT NULL,
    score              float8,
    cpu_allocatable    float8,
    cpu_requests       float8,
    cpu_limits         float8,
    memory_allocatable bigint,
    memory_requests    bigint,
    memory_limits      bigint,
    cost               float8,
    now_wave           integer,
    now_reason         text,
    now_message        text,
    rightsized_wave    integer,
    rightsized_reason  text,
    rightsized_message text
);

CREATE TABLE plimsoll.blockers (
    cluster text NOT NULL,
    plan    text NOT NULL,
    rank    integer NOT NULL,
    reason  text NOT NULL,
    object  text NOT NULL,
    nodes   text[] NOT NULL,
    freed   integer NOT NULL,
    worth   float8,
    message text NOT NULL
);
