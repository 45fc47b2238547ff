package postgres

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A mistyped URL can put the password in any of its parts. So no error quotes the URL, or what the driver or the
// server says while connecting, and the host is named only when it can't be a piece of the password.

// failure is one sentence with the cause and the cure.
type failure struct {
	sentence string
	cause    error
}

func (f *failure) Error() string { return f.sentence }
func (f *failure) Unwrap() error { return f.cause }

func unusableURL(err error) error {
	if errors.As(err, new(*fs.PathError)) {
		return errors.New("a file that the database URL names can't be read: check sslrootcert, sslcert, sslkey and servicefile")
	}
	return errors.New("the database URL can't be parsed: write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
		"with special characters in the password percent-encoded")
}

var (
	plainHost = regexp.MustCompile(`^[\w.:/-]+$`)
	strayAt   = regexp.MustCompile(`://.*[@/?#].*@`)
)

func serverName(url string, connection *pgx.ConnConfig) string {
	if strayAt.MatchString(url) || !plainHost.MatchString(connection.Host) {
		return "Postgres"
	}
	return "Postgres at " + net.JoinHostPort(connection.Host, strconv.Itoa(int(connection.Port)))
}

// fault is a kind of error that the server reports.
type fault struct {
	// codes are SQLSTATEs or their classes. PgBouncer has one code for everything, and is told by its phrases.
	codes, phrases []string
	transient      bool
	advice         string
}

const poolerCode = "08P01"

var faults = []fault{
	{codes: []string{"28P01"}, phrases: []string{"authentication failed", "no such user"},
		advice: "it refused the user or the password: check both in the database URL"},
	{codes: []string{"28"}, phrases: []string{"SSL required"},
		advice: "it does not let this user in from here: check the user and sslmode in the database URL, and the server's pg_hba.conf"},
	{codes: []string{"3D000"}, phrases: []string{"no such database"},
		advice: "the database does not exist: create it, or correct its name in the database URL"},
	{codes: []string{"53300"}, phrases: []string{"no more connections", "query_wait_timeout"}, transient: true,
		advice: "it is out of connections: free some, or raise its limit or database.retryFor"},
	{codes: []string{"53100"}, advice: "its disk is full: add space"},
	{codes: []string{"25006"}, advice: "it is read-only: point the database URL at the primary"},
	{codes: []string{"40001", "40P01", "55P03"}, transient: true, advice: "another session was in the way: run again"},
	{phrases: []string{"unsupported startup parameter"}, advice: unknownParameter},
	{codes: []string{"57P", "25P03", "08"}, transient: true,
		advice: "it is restarting or dropped the connection: run again once it is up, or raise database.retryFor"},
}

const unknownParameter = "it refused a parameter: check the options in the database URL, and the user's right to connect"

func faultOf(err *pgconn.PgError) (fault, bool) {
	for _, f := range faults {
		if slices.ContainsFunc(f.codes, func(code string) bool { return strings.HasPrefix(err.Code, code) }) ||
			err.Code == poolerCode && slices.ContainsFunc(f.phrases, func(p string) bool { return strings.Contains(err.Message, p) }) {
			return f, true
		}
	}
	return fault{}, false
}

// answered reports whether the error is the server's own.
func answered(err error) bool { return errors.As(err, new(*pgconn.PgError)) }

// transient reports whether waiting may mend the error.
func transient(err error) bool {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		f, _ := faultOf(reported)
		return f.transient
	}
	return disconnected(err)
}

func disconnected(err error) bool {
	gone := []error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, pgconn.ErrConnClosed}
	return errors.As(err, new(net.Error)) || slices.ContainsFunc(gone, func(target error) bool { return errors.Is(err, target) })
}

func tlsFailed(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError)) || strings.Contains(err.Error(), "tls error")
}

// explain words an error. One that this package made is worded already.
func (db *DB) explain(doing string, err error) error {
	if errors.As(err, new(*failure)) {
		return err
	}
	if doing == "connect" {
		return &failure{fmt.Sprintf("could not connect to %s: %s", db.server, diagnose(err)), err}
	}
	return &failure{fmt.Sprintf("could not %s in %s: %s", doing, db.server, diagnose(err)), err}
}

func diagnose(err error) string {
	connecting := errors.As(err, new(*pgconn.ConnectError))
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		if f, known := faultOf(reported); known {
			return f.advice
		}
		switch {
		case connecting:
			return fmt.Sprintf("%s (SQLSTATE %s)", unknownParameter, reported.Code)
		case reported.Code == "42501":
			return reported.Message + ": let the user create schemas in the database, or make it the owner of plimsoll and reporting"
		case reported.Code == "42P07":
			return reported.Message + ": rename it, or give Plimsoll a database of its own"
		case reported.Code == "42P01" || reported.Code == "3F000":
			return reported.Message + ": run `plimsoll migrate`"
		}
		return fmt.Sprintf("%s (SQLSTATE %s): see the server's log", reported.Message, reported.Code)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "the run was stopped"
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer in time: check the database URL, the network and the server's load"
	case errors.As(err, new(*net.DNSError)):
		return "its host name is unknown: check the database URL, and percent-encode special characters in the password"
	case connecting && !disconnected(err) && tlsFailed(err):
		return "TLS failed: check sslmode and sslrootcert in the database URL"
	case connecting:
		return "no Postgres answers there: check that it is running, and the host and port in the database URL"
	case disconnected(err):
		return "the connection was lost: run again once the server is up, or raise database.retryFor"
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}
