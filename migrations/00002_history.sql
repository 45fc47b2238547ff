-- +goose Up
CREATE TABLE plimsoll.usage_packs (
    cluster     text NOT NULL,
    fingerprint text NOT NULL,
    namespace   text NOT NULL,
    kind        text NOT NULL,
    name        text NOT NULL,
    day         integer NOT NULL,
    covered     integer NOT NULL,
    containers  text[] NOT NULL,
    slices      bytea NOT NULL,
    PRIMARY KEY (cluster, fingerprint, namespace, kind, name, day)
);
-- The slices are dense already: trying to compress them costs time and saves nothing.
ALTER TABLE plimsoll.usage_packs ALTER COLUMN slices SET STORAGE EXTERNAL;

COMMENT ON TABLE plimsoll.usage_packs IS 'One UTC day of one workload''s usage. Rows may be deleted: what Prometheus still has is read again.';
COMMENT ON COLUMN plimsoll.usage_packs.day IS 'Days since 1970-01-01.';
COMMENT ON COLUMN plimsoll.usage_packs.covered IS 'A bit for each hour that was read completely, with midnight''s the lowest.';
