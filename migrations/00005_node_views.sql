-- +goose Up
CREATE VIEW reporting.node_pools AS SELECT
    p.cluster,
    p.name,
    p.nodes,
    p.score,
    p.cpu_allocatable,
    p.cpu_requests,
    p.cpu_limits,
    p.memory_allocatable,
    p.memory_requests,
    p.memory_limits,
    p.excess AS excess_nodes,
    p.shortfall AS shortfall_nodes,
    round(p.cost::numeric, 2) AS monthly_cost,
    p.removable_now AS removable_nodes,
    round(p.savings_now::numeric, 2) AS removable_monthly_cost,
    p.removable_rightsized AS rightsized_removable_nodes,
    round(p.savings_rightsized::numeric, 2) AS rightsized_removable_monthly_cost,
    p.shortfall_rightsized AS rightsized_shortfall_nodes,
    p.run_name AS run_id,
    p.clock AS observed_at
FROM plimsoll.node_pools p;

COMMENT ON VIEW reporting.node_pools IS 'One row per node pool, as the last complete run over the whole cluster saw it.';
COMMENT ON COLUMN reporting.node_pools.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.node_pools.name IS 'The pool''s name.';
COMMENT ON COLUMN reporting.node_pools.nodes IS 'Its number of nodes.';
COMMENT ON COLUMN reporting.node_pools.score IS 'Percent requested: 0.8 of the CPU share and 0.2 of the memory share.';
COMMENT ON COLUMN reporting.node_pools.cpu_allocatable IS 'CPU that pods may request, in cores.';
COMMENT ON COLUMN reporting.node_pools.cpu_requests IS 'CPU that pods request, in cores.';
COMMENT ON COLUMN reporting.node_pools.cpu_limits IS 'The pods'' CPU limits added up, in cores.';
COMMENT ON COLUMN reporting.node_pools.memory_allocatable IS 'Memory that pods may request, in bytes.';
COMMENT ON COLUMN reporting.node_pools.memory_requests IS 'Memory that pods request, in bytes.';
COMMENT ON COLUMN reporting.node_pools.memory_limits IS 'The pods'' memory limits added up, in bytes.';
COMMENT ON COLUMN reporting.node_pools.excess_nodes IS 'Spare capacity on paper, in nodes. Not all of it can go.';
COMMENT ON COLUMN reporting.node_pools.shortfall_nodes IS 'Capacity that is missing, in nodes.';
COMMENT ON COLUMN reporting.node_pools.monthly_cost IS 'What the nodes cost, in money per month.';
COMMENT ON COLUMN reporting.node_pools.removable_nodes IS 'Nodes that can go with today''s requests.';
COMMENT ON COLUMN reporting.node_pools.removable_monthly_cost IS 'What those nodes cost, in money per month.';
COMMENT ON COLUMN reporting.node_pools.rightsized_removable_nodes IS 'Nodes that can go once all advice is applied, in all: not on top of removable_nodes.';
COMMENT ON COLUMN reporting.node_pools.rightsized_removable_monthly_cost IS 'What those nodes cost, in money per month. The same money as the workloads'' savings, seen from the nodes: never add the two.';
COMMENT ON COLUMN reporting.node_pools.rightsized_shortfall_nodes IS 'Capacity that is missing once all advice is applied, in nodes.';
COMMENT ON COLUMN reporting.node_pools.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN reporting.node_pools.observed_at IS 'The clock of that run.';

CREATE VIEW reporting.nodes AS SELECT
    n.cluster,
    n.pool,
    n.name,
    n.instance_type,
    n.pods,
    n.score,
    n.cpu_allocatable,
    n.cpu_requests,
    n.cpu_limits,
    n.memory_allocatable,
    n.memory_requests,
    n.memory_limits,
    round(n.cost::numeric, 2) AS monthly_cost,
    n.now_wave IS NOT NULL AS removable,
    n.now_wave AS wave,
    n.now_reason AS kept_reason,
    n.now_message AS kept_message,
    n.rightsized_wave IS NOT NULL AS rightsized_removable,
    n.rightsized_wave,
    n.rightsized_reason AS rightsized_kept_reason,
    n.rightsized_message AS rightsized_kept_message
FROM plimsoll.nodes n;

COMMENT ON VIEW reporting.nodes IS 'One row per node, with its fate in both plans.';
COMMENT ON COLUMN reporting.nodes.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.nodes.pool IS 'The node''s pool.';
COMMENT ON COLUMN reporting.nodes.name IS 'The node''s name.';
COMMENT ON COLUMN reporting.nodes.instance_type IS 'Its instance type, or NULL.';
COMMENT ON COLUMN reporting.nodes.pods IS 'The number of pods on it.';
COMMENT ON COLUMN reporting.nodes.score IS 'Percent requested: 0.8 of the CPU share and 0.2 of the memory share.';
COMMENT ON COLUMN reporting.nodes.cpu_allocatable IS 'CPU that pods may request, in cores.';
COMMENT ON COLUMN reporting.nodes.cpu_requests IS 'CPU that pods request, in cores.';
COMMENT ON COLUMN reporting.nodes.cpu_limits IS 'The pods'' CPU limits added up, in cores.';
COMMENT ON COLUMN reporting.nodes.memory_allocatable IS 'Memory that pods may request, in bytes.';
COMMENT ON COLUMN reporting.nodes.memory_requests IS 'Memory that pods request, in bytes.';
COMMENT ON COLUMN reporting.nodes.memory_limits IS 'The pods'' memory limits added up, in bytes.';
COMMENT ON COLUMN reporting.nodes.monthly_cost IS 'What it costs, in money per month.';
COMMENT ON COLUMN reporting.nodes.removable IS 'Whether it can go with today''s requests.';
COMMENT ON COLUMN reporting.nodes.wave IS 'The step in which it goes, from 1, counted across pools.';
COMMENT ON COLUMN reporting.nodes.kept_reason IS 'A code for why it stays.';
COMMENT ON COLUMN reporting.nodes.kept_message IS 'Why it stays, naming the object in the way.';
COMMENT ON COLUMN reporting.nodes.rightsized_removable IS 'Whether it can go once all advice is applied.';
COMMENT ON COLUMN reporting.nodes.rightsized_wave IS 'The step in which it then goes.';
COMMENT ON COLUMN reporting.nodes.rightsized_kept_reason IS 'A code for why it stays even then.';
COMMENT ON COLUMN reporting.nodes.rightsized_kept_message IS 'Why it stays even then.';

CREATE VIEW reporting.blockers AS SELECT
    b.cluster,
    b.plan,
    b.rank,
    b.reason,
    b.object,
    b.nodes,
    b.freed AS freed_nodes,
    round(b.worth::numeric, 2) AS monthly_worth,
    b.message
FROM plimsoll.blockers b;

COMMENT ON VIEW reporting.blockers IS 'One row per object that keeps nodes, in each plan.';
COMMENT ON COLUMN reporting.blockers.cluster IS 'The cluster''s name, from --cluster-name.';
COMMENT ON COLUMN reporting.blockers.plan IS 'current (today''s requests) or rightsized (all advice applied).';
COMMENT ON COLUMN reporting.blockers.rank IS 'Its place in the plan by worth, from 1.';
COMMENT ON COLUMN reporting.blockers.reason IS 'A code for how it blocks.';
COMMENT ON COLUMN reporting.blockers.object IS 'The object, such as PodDisruptionBudget shop/keep-auth.';
COMMENT ON COLUMN reporting.blockers.nodes IS 'The names of the nodes that it keeps.';
COMMENT ON COLUMN reporting.blockers.freed_nodes IS 'How many more nodes could go without it.';
COMMENT ON COLUMN reporting.blockers.monthly_worth IS 'What those would save, in money per month. Blockers compete for the same spare room, so don''t add them up.';
COMMENT ON COLUMN reporting.blockers.message IS 'What is in the way, in a sentence.';
