-- +goose Up
CREATE VIEW reporting.workloads AS SELECT
    w.cluster,
    w.namespace,
    w.kind,
    w.name,
    w.team,
    w.replicas,
    w.pod_hours,
    round(w.cost::numeric, 2) AS monthly_cost,
    round(w.savings::numeric, 2) AS monthly_savings,
    w.at_risk,
    w.revision,
    -- As a join this is quadratic until the reviews have been analysed.
    CASE WHEN w.revision IS NOT NULL THEN coalesce((
        SELECT r.decision FROM plimsoll.reviews r
        WHERE r.workload_id = w.id AND r.ended_at IS NULL AND r.revision = w.revision
            AND (r.decision = 'Snoozed' AND r.until <= w.clock) IS NOT TRUE), 'Open') END AS review,
    (SELECT r.note FROM plimsoll.reviews r WHERE r.workload_id = w.id AND r.ended_at IS NULL AND r.revision = w.revision) AS review_note,
    w.applied_revision,
    w.applied_at,
    round(w.realised::numeric, 2) AS realised_monthly_savings,
    w.regressed,
    w.hours_since AS hours_observed_since,
    w.oom_kills_before AS oom_kills_per_day_before,
    w.oom_kills_since AS oom_kills_per_day_since,
    w.throttled_before,
    w.throttled_since,
    w.mean_replicas_before,
    w.mean_replicas_since,
    w.first_seen,
    w.run_name AS run_id,
    w.clock AS observed_at
FROM plimsoll.workloads w;

COMMENT ON VIEW reporting.workloads IS 'One row per workload, as the last run that read it completely saw it.';
COMMENT ON COLUMN reporting.workloads.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.workloads.namespace IS 'The workload''s namespace.';
COMMENT ON COLUMN reporting.workloads.kind IS 'The workload''s kind, such as Deployment.';
COMMENT ON COLUMN reporting.workloads.name IS 'The workload''s name.';
COMMENT ON COLUMN reporting.workloads.team IS 'The value of the team label, or NULL.';
COMMENT ON COLUMN reporting.workloads.replicas IS 'The number of pods that the workload asks for.';
COMMENT ON COLUMN reporting.workloads.pod_hours IS 'Hours that its pods ran within the history, added up.';
COMMENT ON COLUMN reporting.workloads.monthly_cost IS 'What its requests cost, in money per month.';
COMMENT ON COLUMN reporting.workloads.monthly_savings IS 'What applying the advice would free, in money per month. Negative when the workload must grow.';
COMMENT ON COLUMN reporting.workloads.at_risk IS 'Whether some finding is a Risk.';
COMMENT ON COLUMN reporting.workloads.revision IS 'A hash of the change to apply. NULL when there is none.';
COMMENT ON COLUMN reporting.workloads.review IS 'Open, Approved, Rejected or Snoozed, for this revision. NULL when there is no change.';
COMMENT ON COLUMN reporting.workloads.review_note IS 'The note of the decision on this revision.';
COMMENT ON COLUMN reporting.workloads.applied_revision IS 'The advice that was last applied. NULL until the workload runs with advice, and after a revert.';
COMMENT ON COLUMN reporting.workloads.applied_at IS 'The clock of the run that noticed it.';
COMMENT ON COLUMN reporting.workloads.realised_monthly_savings IS 'What the old settings would cost less what the present ones do, in money per month.';
COMMENT ON COLUMN reporting.workloads.regressed IS 'Whether the workload has fared worse since. The findings say how.';
COMMENT ON COLUMN reporting.workloads.hours_observed_since IS 'Hours of history behind the figures since.';
COMMENT ON COLUMN reporting.workloads.oom_kills_per_day_before IS 'OOM kills a day before any advice was applied.';
COMMENT ON COLUMN reporting.workloads.oom_kills_per_day_since IS 'OOM kills a day since.';
COMMENT ON COLUMN reporting.workloads.throttled_before IS 'Share, 0 to 1, of CPU periods throttled in the worst container, before.';
COMMENT ON COLUMN reporting.workloads.throttled_since IS 'The same share since.';
COMMENT ON COLUMN reporting.workloads.mean_replicas_before IS 'Mean number of pods before.';
COMMENT ON COLUMN reporting.workloads.mean_replicas_since IS 'Mean number of pods since.';
COMMENT ON COLUMN reporting.workloads.first_seen IS 'The clock of the first run that met the workload.';
COMMENT ON COLUMN reporting.workloads.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN reporting.workloads.observed_at IS 'The clock of that run.';

CREATE VIEW reporting.containers AS SELECT
    w.cluster,
    w.namespace,
    w.kind,
    w.name,
    w.team,
    c.name AS container,
    c.sidecar,
    c.injected,
    w.replicas,
    c.cpu_request,
    c.cpu_advised_request AS recommended_cpu_request,
    c.cpu_reserved AS effective_cpu_request,
    c.cpu_limit,
    c.cpu_advised_limit AS recommended_cpu_limit,
    c.cpu_reason,
    c.cpu_rule,
    c.cpu_explanation,
    c.cpu_p50,
    c.cpu_p95,
    c.cpu_max,
    c.cpu_above_request,
    c.cpu_covered_hours,
    c.cpu_exceeded AS cpu_backtest_exceeded,
    c.startup_max AS cpu_startup_max,
    c.throttled AS cpu_throttled,
    c.memory_request,
    c.memory_advised_request AS recommended_memory_request,
    c.memory_reserved AS effective_memory_request,
    c.memory_limit,
    c.memory_advised_limit AS recommended_memory_limit,
    c.memory_reason,
    c.memory_rule,
    c.memory_explanation,
    c.memory_p50,
    c.memory_p95,
    c.memory_max,
    c.memory_above_request,
    c.memory_covered_hours,
    c.memory_exceeded AS memory_backtest_exceeded,
    c.oom_kills,
    w.revision,
    w.run_name AS run_id,
    w.clock AS observed_at
FROM plimsoll.containers c
JOIN plimsoll.workloads w ON w.id = c.workload_id;

COMMENT ON VIEW reporting.containers IS 'One row per container, now. Amounts are per pod.';
COMMENT ON COLUMN reporting.containers.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.containers.namespace IS 'The workload''s namespace.';
COMMENT ON COLUMN reporting.containers.kind IS 'The workload''s kind, such as Deployment.';
COMMENT ON COLUMN reporting.containers.name IS 'The workload''s name.';
COMMENT ON COLUMN reporting.containers.team IS 'The value of the team label, or NULL.';
COMMENT ON COLUMN reporting.containers.container IS 'The container''s name.';
COMMENT ON COLUMN reporting.containers.sidecar IS 'Whether it is a native sidecar.';
COMMENT ON COLUMN reporting.containers.injected IS 'Whether a webhook adds it. Its advice is never patched.';
COMMENT ON COLUMN reporting.containers.replicas IS 'The number of pods that the workload asks for.';
COMMENT ON COLUMN reporting.containers.cpu_request IS 'The template''s CPU request, in cores. NULL when unset.';
COMMENT ON COLUMN reporting.containers.recommended_cpu_request IS 'The CPU request to run with, in cores: the present one when no change is worth making. NULL without advice.';
COMMENT ON COLUMN reporting.containers.effective_cpu_request IS 'The CPU that a pod reserves now, in cores: the request, or else the limit, a LimitRange''s default, or 0.';
COMMENT ON COLUMN reporting.containers.cpu_limit IS 'The template''s CPU limit, in cores. NULL when unset.';
COMMENT ON COLUMN reporting.containers.recommended_cpu_limit IS 'The CPU limit to run with, in cores. NULL for none, or without advice.';
COMMENT ON COLUMN reporting.containers.cpu_reason IS 'Why there is no CPU advice, such as NotEnoughData.';
COMMENT ON COLUMN reporting.containers.cpu_rule IS 'The code of the rule that set the CPU request.';
COMMENT ON COLUMN reporting.containers.cpu_explanation IS 'The rule or the reason, in a sentence.';
COMMENT ON COLUMN reporting.containers.cpu_p50 IS 'Median of one pod''s CPU use, in cores.';
COMMENT ON COLUMN reporting.containers.cpu_p95 IS '95th percentile of one pod''s CPU use, in cores.';
COMMENT ON COLUMN reporting.containers.cpu_max IS 'Highest CPU use of one pod, in cores.';
COMMENT ON COLUMN reporting.containers.cpu_above_request IS 'Share, 0 to 1, of the samples above the present request.';
COMMENT ON COLUMN reporting.containers.cpu_covered_hours IS 'Hours of the history in which some pod had CPU samples.';
COMMENT ON COLUMN reporting.containers.cpu_backtest_exceeded IS 'Share, 0 to 1, of the held-out samples above the request that the earlier history gave. NULL for a short history.';
COMMENT ON COLUMN reporting.containers.cpu_startup_max IS 'Highest CPU use during start-up, in cores.';
COMMENT ON COLUMN reporting.containers.cpu_throttled IS 'Share, 0 to 1, of CPU periods that the limit cut short.';
COMMENT ON COLUMN reporting.containers.memory_request IS 'The template''s memory request, in bytes. NULL when unset.';
COMMENT ON COLUMN reporting.containers.recommended_memory_request IS 'The memory request to run with, in bytes: the present one when no change is worth making. NULL without advice.';
COMMENT ON COLUMN reporting.containers.effective_memory_request IS 'The memory that a pod reserves now, in bytes: the request, or else the limit, a LimitRange''s default, or 0.';
COMMENT ON COLUMN reporting.containers.memory_limit IS 'The template''s memory limit, in bytes. NULL when unset.';
COMMENT ON COLUMN reporting.containers.recommended_memory_limit IS 'The memory limit to run with, in bytes. NULL for none, or without advice.';
COMMENT ON COLUMN reporting.containers.memory_reason IS 'Why there is no memory advice, such as NotEnoughData.';
COMMENT ON COLUMN reporting.containers.memory_rule IS 'The code of the rule that set the memory request.';
COMMENT ON COLUMN reporting.containers.memory_explanation IS 'The rule or the reason, in a sentence.';
COMMENT ON COLUMN reporting.containers.memory_p50 IS 'Median of one pod''s hourly memory peaks, in bytes.';
COMMENT ON COLUMN reporting.containers.memory_p95 IS '95th percentile of one pod''s hourly memory peaks, in bytes.';
COMMENT ON COLUMN reporting.containers.memory_max IS 'Highest memory use of one pod, in bytes.';
COMMENT ON COLUMN reporting.containers.memory_above_request IS 'Share, 0 to 1, of the hourly peaks above the present request.';
COMMENT ON COLUMN reporting.containers.memory_covered_hours IS 'Hours of the history in which some pod had memory samples.';
COMMENT ON COLUMN reporting.containers.memory_backtest_exceeded IS 'Share, 0 to 1, of the held-out days above the request that the earlier history gave. NULL for a short history.';
COMMENT ON COLUMN reporting.containers.oom_kills IS 'OOM kills within the history.';
COMMENT ON COLUMN reporting.containers.revision IS 'A hash of the workload''s change to apply. NULL when there is none.';
COMMENT ON COLUMN reporting.containers.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN reporting.containers.observed_at IS 'The clock of that run.';

CREATE VIEW reporting.autoscalers AS SELECT
    w.cluster,
    w.namespace,
    w.kind,
    w.name,
    w.team,
    a.action,
    a.reason,
    a.message,
    w.replicas,
    a.replicas AS recommended_replicas,
    a.present_min_replicas AS min_replicas,
    a.min_replicas AS recommended_min_replicas,
    a.present_max_replicas AS max_replicas,
    a.max_replicas AS recommended_max_replicas,
    a.present_target AS target_cpu_utilization,
    a.target AS recommended_target_cpu_utilization,
    a.metrics AS recommended_metrics,
    a.present_core_hours AS core_hours,
    a.proposed_core_hours AS recommended_core_hours,
    a.present_overloaded_minutes AS overloaded_minutes,
    a.proposed_overloaded_minutes AS recommended_overloaded_minutes,
    a.present_minutes_at_maximum AS minutes_at_maximum,
    a.proposed_minutes_at_maximum AS recommended_minutes_at_maximum,
    a.held_out_passed,
    a.cycle_hours,
    a.forecast_peak AS forecast_peak_cpu,
    w.run_name AS run_id,
    w.clock AS observed_at
FROM plimsoll.autoscalers a
JOIN plimsoll.workloads w ON w.id = a.workload_id;

COMMENT ON VIEW reporting.autoscalers IS 'One row per workload, now: the advice on how many pods to run.';
COMMENT ON COLUMN reporting.autoscalers.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.autoscalers.namespace IS 'The workload''s namespace.';
COMMENT ON COLUMN reporting.autoscalers.kind IS 'The workload''s kind, such as Deployment.';
COMMENT ON COLUMN reporting.autoscalers.name IS 'The workload''s name.';
COMMENT ON COLUMN reporting.autoscalers.team IS 'The value of the team label, or NULL.';
COMMENT ON COLUMN reporting.autoscalers.action IS 'Create, Patch or None.';
COMMENT ON COLUMN reporting.autoscalers.reason IS 'A code for why.';
COMMENT ON COLUMN reporting.autoscalers.message IS 'Why, in a sentence.';
COMMENT ON COLUMN reporting.autoscalers.replicas IS 'The number of pods that the workload asks for.';
COMMENT ON COLUMN reporting.autoscalers.recommended_replicas IS 'The advised fixed count, where no autoscaler is advised.';
COMMENT ON COLUMN reporting.autoscalers.min_replicas IS 'The present autoscaler''s minimum. NULL without one.';
COMMENT ON COLUMN reporting.autoscalers.recommended_min_replicas IS 'The minimum to run with.';
COMMENT ON COLUMN reporting.autoscalers.max_replicas IS 'The present autoscaler''s maximum. NULL without one.';
COMMENT ON COLUMN reporting.autoscalers.recommended_max_replicas IS 'The maximum to run with.';
COMMENT ON COLUMN reporting.autoscalers.target_cpu_utilization IS 'The present CPU target, in percent of the request.';
COMMENT ON COLUMN reporting.autoscalers.recommended_target_cpu_utilization IS 'The CPU target to run with, in percent of the advised request.';
COMMENT ON COLUMN reporting.autoscalers.recommended_metrics IS 'The autoscaling/v2 metrics to run with.';
COMMENT ON COLUMN reporting.autoscalers.core_hours IS 'Core-hours requested when the history is replayed with the present settings.';
COMMENT ON COLUMN reporting.autoscalers.recommended_core_hours IS 'The same with the advised settings.';
COMMENT ON COLUMN reporting.autoscalers.overloaded_minutes IS 'Minutes of that replay in which the pods were overloaded.';
COMMENT ON COLUMN reporting.autoscalers.recommended_overloaded_minutes IS 'The same with the advised settings.';
COMMENT ON COLUMN reporting.autoscalers.minutes_at_maximum IS 'Minutes of that replay spent at the maximum.';
COMMENT ON COLUMN reporting.autoscalers.recommended_minutes_at_maximum IS 'The same with the advised settings.';
COMMENT ON COLUMN reporting.autoscalers.held_out_passed IS 'Whether settings chosen without the last days held on those days. If not, the advice is stricter.';
COMMENT ON COLUMN reporting.autoscalers.cycle_hours IS 'The period of demand, in hours: 24 or 168. NULL without one.';
COMMENT ON COLUMN reporting.autoscalers.forecast_peak_cpu IS 'The highest CPU use of all pods together expected in the next period, in cores.';
COMMENT ON COLUMN reporting.autoscalers.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN reporting.autoscalers.observed_at IS 'The clock of that run.';

CREATE VIEW reporting.findings AS SELECT
    w.cluster,
    w.namespace,
    w.kind,
    w.name,
    w.team,
    f.severity,
    f.reason,
    f.message,
    w.run_name AS run_id,
    w.clock AS observed_at
FROM plimsoll.findings f
JOIN plimsoll.workloads w ON w.id = f.workload_id;

COMMENT ON VIEW reporting.findings IS 'One row per finding about a workload, now.';
COMMENT ON COLUMN reporting.findings.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.findings.namespace IS 'The workload''s namespace.';
COMMENT ON COLUMN reporting.findings.kind IS 'The workload''s kind, such as Deployment.';
COMMENT ON COLUMN reporting.findings.name IS 'The workload''s name.';
COMMENT ON COLUMN reporting.findings.team IS 'The value of the team label, or NULL.';
COMMENT ON COLUMN reporting.findings.severity IS 'Risk (harm now or soon), Caution (know before applying) or Note.';
COMMENT ON COLUMN reporting.findings.reason IS 'A code, such as QoSChange.';
COMMENT ON COLUMN reporting.findings.message IS 'The finding, in a sentence.';
COMMENT ON COLUMN reporting.findings.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN reporting.findings.observed_at IS 'The clock of that run.';
