package postgres

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
)

func expectSentence(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want one line with %q, got: %v", part, err)
		}
	}
}

var users atomic.Int64

// newUser makes a user without privileges, and gives its URL of the same database.
func newUser(t *testing.T, url, options string) (name, ownURL string) {
	name = fmt.Sprintf("user_%d", users.Add(1))
	pgtest.Exec(t, url, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' %s", name, pgtest.Password, options))
	return name, strings.Replace(url, "//"+pgtest.User, "//"+name, 1)
}

func TestAWrongURLGetsACureAndNeverThePassword(t *testing.T) {
	port := pgtest.Shared(t).Port
	server, closed := testenv.Address(port), testenv.Address(testenv.FreePort(t))
	pooled := pgtest.PgBouncer(t, pgtest.Database(t))
	right := "postgres://plimsoll:" + pgtest.Password + "@" + server
	pairs := fmt.Sprintf("host=127.0.0.1 port=%d user=plimsoll ", port)
	for url, cure := range map[string]string{
		"postgres://plimsoll:hunter2@" + server + "/postgres":                "Postgres at " + server + ": it refused the user or the password",
		"postgres://plimsoll@" + server + "/postgres?password=hunter2":       "user or the password",
		"postgres://plimsoll%3Ahunter2@" + server + "/postgres":              "user or the password",
		strings.Replace(pooled, pgtest.Password, "hunter2", 1):               "user or the password",
		pairs + "password='x hunter2'":                                       "user or the password",
		pairs + "password = x hunter2":                                       "can't be parsed",
		pairs + "password=" + pgtest.Password + " dbname=postgres hunter2=x": "refused a parameter",
		pooled + "&hunter2=x":                                                "refused a parameter",
		right + "/postgres&password=hunter2":                                 "does not exist: create it",
		right + "/postgres?sslmode=require":                                  "TLS failed",
		right + "/postgres?sslmode=hunter2":                                  "can't be parsed",
		right + "/postgres?sslmode=verify-full&sslrootcert=/hunter2":         "can't be read",
		"postgres://plimsoll:hunter2@" + closed + "/x":                       "no Postgres answers there",
		"postgres://plimsoll:hunter2%zz@" + server:                           "percent-encoded",
		"postgres://plimsoll:hunter2@127.0.0.1:port/x":                       "can't be parsed",
		"mysql://plimsoll:hunter2@" + server + "/x":                          "can't be parsed",
		"jdbc:postgresql://" + server + "/x?password=hunter2":                "can't be parsed",
		"plimsoll:hunter2@" + server:                                         "can't be parsed",
	} {
		db, err := Open(t.Context(), config.Database{URL: url})
		if err == nil {
			_ = db.Close()
		}
		expectSentence(t, err, cure)
		if printed := fmt.Sprintf("%v %+v", err, err); strings.Contains(printed, "hunter2") || strings.Contains(printed, pgtest.Password) {
			t.Errorf("the password is in: %v", err)
		}
	}
}

func TestAHostThatMayBePartOfThePasswordIsNotNamed(t *testing.T) {
	for _, url := range []string{
		"postgres://app:p@hunter2@db/x", "postgres://app:p@hunter2/x@db/x", "postgres://app:4321/hunter2@db/x", "host=db;password=hunter2",
	} {
		if connection, err := pgx.ParseConfig(url); err == nil && serverName(url, connection) != "Postgres" {
			t.Errorf("%s is named %s", url, serverName(url, connection))
		}
	}
}

func TestAServerThatNeverAnswersEndsWithTheContext(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = Open(ctx, config.Database{URL: "postgres://plimsoll@" + silent.Addr().String(), RetryFor: config.Duration(time.Hour)})
	expectSentence(t, err, "did not answer in time")
}
