package main

import (
	"github.com/spf13/cobra"

	"plimsoll.dev/plimsoll/persistence/postgres"
)

func (a *app) migrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database's schema up to date, which run also does",
		Args:  noArguments,
	}
	loadSettings := withSettings(cmd, databaseFlags)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := loadSettings()
		if err != nil {
			return err
		}
		if settings.Database.URL == "" {
			return badUsage("there is no database to migrate: give --database-url or PLIMSOLL_DATABASE_URL")
		}
		db, err := postgres.Open(cmd.Context(), settings.Database)
		if err != nil {
			return err
		}
		defer func() { _ = db.Close() }()
		if err := db.Migrate(cmd.Context()); err != nil {
			return err
		}
		a.log.Info("the database is up to date")
		return nil
	}
	return cmd
}
