package postgres

import (
	"context"
	"fmt"
)

// Schema is where a database stands. A run migrates it from Version, which is zero when it is empty, to Latest.
type Schema struct {
	Version, Latest int64
	// Server names the server, and is safe to print.
	Server string
}

// Inspect finds out, without changing anything, whether a run could migrate the database and write to it.
func (db *DB) Inspect(ctx context.Context) (schema Schema, err error) {
	schema.Server = db.server
	if _, schema.Latest, err = db.migrations(); err != nil {
		return schema, err
	}
	var found struct{ Migrated, ReadOnly, MayCreate, MayWrite bool }
	err = db.read(ctx, "read the schema's version", func(t tx) error {
		err := t.Raw(`SELECT to_regclass(?) IS NOT NULL AS migrated,
			pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean AS read_only,
			has_database_privilege(current_database(), 'CREATE')
				OR EXISTS (SELECT FROM pg_namespace WHERE nspname = 'plimsoll' AND has_schema_privilege(oid, 'CREATE')) AS may_create,
			(SELECT coalesce(bool_and(has_table_privilege(c.oid, 'INSERT')), true) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
				WHERE n.nspname = 'plimsoll' AND c.relkind = 'r' AND c.relname <> 'migrations') AS may_write`, versionTable).Scan(&found).Error
		if err != nil || !found.Migrated {
			return err
		}
		return t.Table(versionTable).Select("coalesce(max(version_id), 0)").Scan(&schema.Version).Error
	})
	switch {
	case err != nil:
	case schema.Version > schema.Latest:
		err = tooNew(schema.Version, schema.Latest)
	case found.ReadOnly:
		err = fmt.Errorf("%s is read-only: point the database URL at the primary", db.server)
	case !found.MayWrite || (schema.Version < schema.Latest && !found.MayCreate):
		err = fmt.Errorf("%s does not let this user write: let it create schemas in the database, or make it the owner of plimsoll and reporting", db.server)
	}
	return schema, err
}
