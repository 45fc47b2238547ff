-- +goose Up
CREATE VIEW reporting.runs AS SELECT
    r.cluster,
    r.name AS id,
    s.status,
    CASE WHEN s.status <> 'abandoned' THEN r.error
         WHEN cardinality(r.missing_shards) > 0 THEN 'these shards never finished: ' || array_to_string(r.missing_shards, ', ')
         ELSE 'the run was killed, or a later one finished first' END AS error,
    r.started_at,
    r.finished_at,
    extract(epoch FROM r.finished_at - r.started_at)::float8 AS duration_seconds,
    r.clock AS observed_at,
    r.history_start,
    r.version,
    nullif(r.namespaces, '{}') AS namespaces,
    r.shards,
    r.missing_shards,
    r.warnings,
    r.workloads,
    r.with_advice AS workloads_with_advice,
    r.with_changes AS workloads_with_changes,
    r.at_risk AS workloads_at_risk,
    round(r.requests_cost::numeric, 2) AS monthly_cost,
    round(r.requests_savings::numeric, 2) AS monthly_savings,
    r.nodes,
    r.score,
    r.removable_now AS removable_nodes,
    r.removable_rightsized AS rightsized_removable_nodes,
    r.cpu_price,
    r.memory_price
FROM plimsoll.runs r, LATERAL (SELECT
    CASE WHEN r.status = 'running' AND r.deadline < now() THEN 'abandoned' ELSE r.status END AS status) s;

COMMENT ON VIEW reporting.runs IS 'One row per run, until it expires.';
COMMENT ON COLUMN reporting.runs.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.runs.id IS 'The run''s id, unique within its cluster.';
COMMENT ON COLUMN reporting.runs.status IS 'running, complete, partial, failed, or abandoned: killed, or never finished by one of its shards.';
COMMENT ON COLUMN reporting.runs.error IS 'Why it failed or was abandoned.';
COMMENT ON COLUMN reporting.runs.started_at IS 'When it began, by the database''s clock.';
COMMENT ON COLUMN reporting.runs.finished_at IS 'When its results were stored, or it failed.';
COMMENT ON COLUMN reporting.runs.duration_seconds IS 'Seconds between the two.';
COMMENT ON COLUMN reporting.runs.observed_at IS 'The run''s own clock (--now), which is the end of its history.';
COMMENT ON COLUMN reporting.runs.history_start IS 'The start of its history.';
COMMENT ON COLUMN reporting.runs.version IS 'The version of Plimsoll.';
COMMENT ON COLUMN reporting.runs.namespaces IS 'The namespaces that it was limited to. NULL for all.';
COMMENT ON COLUMN reporting.runs.shards IS 'Its number of shards. NULL for one process, and until a shard has finished.';
COMMENT ON COLUMN reporting.runs.missing_shards IS 'The indexes of the shards that have not finished.';
COMMENT ON COLUMN reporting.runs.warnings IS 'A JSON list of reason and message.';
COMMENT ON COLUMN reporting.runs.workloads IS 'The number of workloads that it saw.';
COMMENT ON COLUMN reporting.runs.workloads_with_advice IS 'Those with enough data for advice.';
COMMENT ON COLUMN reporting.runs.workloads_with_changes IS 'Those with something to apply.';
COMMENT ON COLUMN reporting.runs.workloads_at_risk IS 'Those with a Risk finding.';
COMMENT ON COLUMN reporting.runs.monthly_cost IS 'What their requests cost, in money per month.';
COMMENT ON COLUMN reporting.runs.monthly_savings IS 'What applying all advice would free, net of growth, in money per month.';
COMMENT ON COLUMN reporting.runs.nodes IS 'The number of nodes. NULL without a node plan.';
COMMENT ON COLUMN reporting.runs.score IS 'Percent of the cluster requested: 0.8 of the CPU share and 0.2 of the memory share.';
COMMENT ON COLUMN reporting.runs.removable_nodes IS 'Nodes that could go with the requests of the time.';
COMMENT ON COLUMN reporting.runs.rightsized_removable_nodes IS 'Nodes that could go with all advice applied.';
COMMENT ON COLUMN reporting.runs.cpu_price IS 'Money per core-hour.';
COMMENT ON COLUMN reporting.runs.memory_price IS 'Money per GiB-hour.';

CREATE VIEW reporting.history AS SELECT
    h.cluster,
    h.namespace,
    h.kind,
    h.name,
    h.team,
    h.container,
    h.clock AS changed_at,
    h.run_name AS run_id,
    h.revision,
    round(h.savings::numeric, 2) AS workload_monthly_savings,
    h.cpu_request,
    h.old_cpu_request AS previous_recommended_cpu_request,
    h.new_cpu_request AS recommended_cpu_request,
    h.old_cpu_limit AS previous_recommended_cpu_limit,
    h.new_cpu_limit AS recommended_cpu_limit,
    h.memory_request,
    h.old_memory_request AS previous_recommended_memory_request,
    h.new_memory_request AS recommended_memory_request,
    h.old_memory_limit AS previous_recommended_memory_limit,
    h.new_memory_limit AS recommended_memory_limit,
    h.old_min_replicas AS previous_recommended_min_replicas,
    h.new_min_replicas AS recommended_min_replicas,
    h.old_max_replicas AS previous_recommended_max_replicas,
    h.new_max_replicas AS recommended_max_replicas,
    h.old_target AS previous_recommended_target_cpu_utilization,
    h.new_target AS recommended_target_cpu_utilization,
    h.old_replicas AS previous_recommended_replicas,
    h.new_replicas AS recommended_replicas
FROM plimsoll.changes h;

COMMENT ON VIEW reporting.history IS 'One row per change of advice: for a container''s resources, or for a workload''s scaling.';
COMMENT ON COLUMN reporting.history.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.history.namespace IS 'The workload''s namespace.';
COMMENT ON COLUMN reporting.history.kind IS 'The workload''s kind, such as Deployment.';
COMMENT ON COLUMN reporting.history.name IS 'The workload''s name.';
COMMENT ON COLUMN reporting.history.team IS 'The value of the team label, or NULL.';
COMMENT ON COLUMN reporting.history.container IS 'The container. NULL in a row about scaling.';
COMMENT ON COLUMN reporting.history.changed_at IS 'The clock of the run that changed the advice.';
COMMENT ON COLUMN reporting.history.run_id IS 'That run.';
COMMENT ON COLUMN reporting.history.revision IS 'The hash of the workload''s change to apply from then on. NULL when there was none.';
COMMENT ON COLUMN reporting.history.workload_monthly_savings IS 'The whole workload''s proposed savings then, in money per month. It repeats in each of the workload''s rows.';
COMMENT ON COLUMN reporting.history.cpu_request IS 'The template''s CPU request then, in cores.';
COMMENT ON COLUMN reporting.history.previous_recommended_cpu_request IS 'The advised CPU request, in cores, before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_cpu_request IS 'The advised CPU request, in cores, from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.previous_recommended_cpu_limit IS 'The advised CPU limit, in cores, before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_cpu_limit IS 'The advised CPU limit, in cores, from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.memory_request IS 'The template''s memory request then, in bytes.';
COMMENT ON COLUMN reporting.history.previous_recommended_memory_request IS 'The advised memory request, in bytes, before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_memory_request IS 'The advised memory request, in bytes, from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.previous_recommended_memory_limit IS 'The advised memory limit, in bytes, before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_memory_limit IS 'The advised memory limit, in bytes, from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.previous_recommended_min_replicas IS 'The advised minimum of pods before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_min_replicas IS 'The advised minimum of pods from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.previous_recommended_max_replicas IS 'The advised maximum of pods before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_max_replicas IS 'The advised maximum of pods from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.previous_recommended_target_cpu_utilization IS 'The advised CPU target, in percent, before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_target_cpu_utilization IS 'The advised CPU target, in percent, from then on. NULL for none.';
COMMENT ON COLUMN reporting.history.previous_recommended_replicas IS 'The advised fixed count of pods before. NULL for none.';
COMMENT ON COLUMN reporting.history.recommended_replicas IS 'The advised fixed count of pods from then on. NULL for none.';

CREATE VIEW reporting.reviews AS SELECT
    r.cluster,
    r.namespace,
    r.kind,
    r.name,
    coalesce(r.team, w.team) AS team,
    r.decision,
    r.revision,
    r.note,
    r.until,
    round(r.savings::numeric, 2) AS monthly_savings,
    r.recorded_at,
    r.ended_at
FROM plimsoll.reviews r
LEFT JOIN plimsoll.workloads w ON w.id = r.workload_id;

COMMENT ON VIEW reporting.reviews IS 'One row per decision, kept for good.';
COMMENT ON COLUMN reporting.reviews.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.reviews.namespace IS 'The target''s namespace. Empty for a node pool.';
COMMENT ON COLUMN reporting.reviews.kind IS 'The target''s kind, or NodePool.';
COMMENT ON COLUMN reporting.reviews.name IS 'The target''s name.';
COMMENT ON COLUMN reporting.reviews.team IS 'The value of the team label at the time, or NULL.';
COMMENT ON COLUMN reporting.reviews.decision IS 'Approved, Rejected or Snoozed.';
COMMENT ON COLUMN reporting.reviews.revision IS 'The revision of the advice that was decided on.';
COMMENT ON COLUMN reporting.reviews.note IS 'The reviewer''s note.';
COMMENT ON COLUMN reporting.reviews.until IS 'The end of a snooze.';
COMMENT ON COLUMN reporting.reviews.monthly_savings IS 'What that revision would free, in money per month, when the decision was recorded.';
COMMENT ON COLUMN reporting.reviews.recorded_at IS 'When the decision reached the database.';
COMMENT ON COLUMN reporting.reviews.ended_at IS 'When it was replaced or withdrawn. NULL for a target''s latest decision.';

CREATE VIEW reporting.savings AS SELECT
    s.cluster,
    s.namespace,
    nullif(s.team, '') AS team,
    s.month,
    s.workloads,
    round(s.cost::numeric, 2) AS monthly_cost,
    round(s.proposed::numeric, 2) AS proposed,
    round(s.growth::numeric, 2) AS proposed_growth,
    round(s.approved::numeric, 2) AS approved,
    round(s.realised::numeric, 2) AS realised,
    round(s.accrued::numeric, 2) AS realised_in_month,
    s.as_of AS counted_until
FROM plimsoll.savings s;

COMMENT ON VIEW reporting.savings IS 'One row per namespace, team and month. It counts requests freed; the nodes that can go are the same money, and are never added.';
COMMENT ON COLUMN reporting.savings.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.savings.namespace IS 'The namespace.';
COMMENT ON COLUMN reporting.savings.team IS 'The value of the team label, or NULL.';
COMMENT ON COLUMN reporting.savings.month IS 'The first day of the month, in UTC.';
COMMENT ON COLUMN reporting.savings.workloads IS 'The number of workloads at the month''s last run.';
COMMENT ON COLUMN reporting.savings.monthly_cost IS 'What their requests cost then, in money per month.';
COMMENT ON COLUMN reporting.savings.proposed IS 'What the advice not yet applied would free, net of growth, in money per month, at the month''s last run.';
COMMENT ON COLUMN reporting.savings.proposed_growth IS 'What the workloads that must grow would add, in money per month. It is deducted from proposed already.';
COMMENT ON COLUMN reporting.savings.approved IS 'The part of proposed that is approved, in money per month.';
COMMENT ON COLUMN reporting.savings.realised IS 'What applied advice frees, in money per month, at the month''s last run.';
COMMENT ON COLUMN reporting.savings.realised_in_month IS 'Money freed within the month: the realised rate, added up hour by hour. The only column to sum over months.';
COMMENT ON COLUMN reporting.savings.counted_until IS 'The instant up to which realised_in_month is counted.';
