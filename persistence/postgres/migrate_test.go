package postgres

import (
	"testing"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
)

func TestMigrateTwice(t *testing.T) {
	db, err := Open(t.Context(), config.Database{URL: pgtest.Database(t)})
	testenv.Must(t, err)
	defer db.Close()
	testenv.Must(t, db.Migrate(t.Context()))
	testenv.Must(t, db.Migrate(t.Context()))
}
