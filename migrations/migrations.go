// Package migrations holds the database's schema as numbered goose files.
//
// A released file is never edited: add the next number. Each runs in one transaction, which is what makes it safe
// to kill or to race, so none may say NO TRANSACTION. There are no down migrations.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS
