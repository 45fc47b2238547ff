// Package postgres keeps usage history and results in Postgres. Its tables, in the schema plimsoll, are private;
// people read the views in the schema reporting.
//
// Nothing here outlives a transaction on the server (no session lock, setting or named statement), so it works
// behind a pooler in transaction mode.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"plimsoll.dev/plimsoll/config"
)

const (
	maxConnections = 2
	connectTimeout = 10 * time.Second
	// firstContact limits the wait for a server that has never answered, which is more often a wrong URL than a restart.
	firstContact = 3 * time.Second
)

// knownForm stops another kind of URL with a query from passing for one key=value pair, which would reach a local server.
var knownForm = regexp.MustCompile(`^(postgres(ql)?://|\s*\w+\s*=)`)

// DB is a database. It is safe for concurrent use.
type DB struct {
	gorm     *gorm.DB
	pool     *sql.DB
	settings config.Database
	// server names it in errors.
	server string
}

// Open connects. The URL is a postgres:// one or libpq's key=value form, and PG* variables fill in what it lacks.
func Open(ctx context.Context, settings config.Database) (*DB, error) {
	if !knownForm.MatchString(settings.URL) {
		return nil, config.Invalid(unusableURL(nil))
	}
	connection, err := pgx.ParseConfig(settings.URL)
	if err != nil {
		return nil, config.Invalid(unusableURL(err))
	}
	connection.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // binary values, and no statement left on the server
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, connectTimeout)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "plimsoll")

	db := &DB{pool: stdlib.OpenDB(*connection), settings: settings, server: serverName(settings.URL, connection)}
	db.pool.SetMaxOpenConns(maxConnections)
	db.pool.SetConnMaxIdleTime(time.Minute)
	db.gorm, err = gorm.Open(gormpostgres.New(gormpostgres.Config{Conn: db.pool}),
		&gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true})
	if err == nil {
		began := time.Now()
		err = db.retryWhile(ctx, "connect", func() error { return db.pool.PingContext(ctx) }, func(err error) bool {
			return transient(err) && (answered(err) || time.Since(began) < firstContact)
		})
	}
	if err != nil {
		_ = db.Close() // nothing was written
		return nil, err
	}
	return db, nil
}

// Close ends the connections.
func (db *DB) Close() error { return db.pool.Close() }

// retry repeats attempt through transient faults, and words its last error. doing completes "could not".
func (db *DB) retry(ctx context.Context, doing string, attempt func() error) error {
	return db.retryWhile(ctx, doing, attempt, transient)
}

func (db *DB) retryWhile(ctx context.Context, doing string, attempt func() error, mayPass func(error) bool) error {
	var giveUp time.Time
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := attempt()
		if err == nil {
			return nil
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(db.settings.RetryFor.Std())
		}
		if ctx.Err() == nil && (!mayPass(err) || !time.Now().Before(giveUp)) {
			return db.explain(doing, err)
		}
		select {
		case <-ctx.Done():
			return db.explain(doing, ctx.Err())
		case <-time.After(min(pause/2+rand.N(pause/2), time.Until(giveUp))):
		}
	}
}

// tx is a transaction: gorm's, and for bulk work pgx's on the same connection.
type tx struct {
	*gorm.DB
	ctx  context.Context
	conn *sql.Conn
}

// withPgx lends the transaction's connection, for COPY and array parameters.
func (t tx) withPgx(use func(*pgx.Conn) error) error {
	return t.conn.Raw(func(driver any) error { return use(driver.(*stdlib.Conn).Conn()) })
}

// exec runs a statement with $1 parameters, which unlike gorm's may be arrays.
func (t tx) exec(statement string, args ...any) error {
	return t.withPgx(func(conn *pgx.Conn) error {
		_, err := conn.Exec(t.ctx, statement, args...)
		return err
	})
}

// write runs work in one transaction. After a transient fault it runs it again, perhaps after a commit whose
// answer was lost, so work must bear repeating.
func (db *DB) write(ctx context.Context, doing string, work func(tx) error) error {
	return db.retry(ctx, doing, func() error {
		// The level is named because the locking relies on it, whatever the server's default.
		return db.transact(ctx, sql.TxOptions{Isolation: sql.LevelReadCommitted}, func(t tx) error {
			if err := t.exec(watchClient); err != nil {
				return err
			}
			return work(t)
		})
	})
}

// watchClient has the server end the transaction, and so free its locks, within minutes if this process freezes or its node dies.
const watchClient = `SET LOCAL idle_in_transaction_session_timeout = '2min';
	SET LOCAL tcp_keepalives_idle = 60; SET LOCAL tcp_keepalives_interval = 10`

// read runs work on one snapshot, and again after a transient fault.
func (db *DB) read(ctx context.Context, doing string, work func(tx) error) error {
	return db.retry(ctx, doing, func() error {
		return db.transact(ctx, sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, work)
	})
}

func (db *DB) transact(ctx context.Context, options sql.TxOptions, work func(tx) error) error {
	return db.gorm.WithContext(ctx).Connection(func(session *gorm.DB) error {
		conn := session.Statement.ConnPool.(*sql.Conn)
		return session.Session(&gorm.Session{NewDB: true}).Transaction(func(inside *gorm.DB) error {
			return work(tx{DB: inside, ctx: ctx, conn: conn})
		}, &options)
	})
}

// lock waits for the other transactions that hold the name.
func (t tx) lock(name string) error {
	return t.exec(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "plimsoll "+text(name))
}
