package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"plimsoll.dev/plimsoll/check"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Say what is reachable, what is missing, and how to mend it",
		Long:  "Tries all that a run with the same settings would need, and changes nothing. It exits with 1 when a run would fail.",
		Example: `  plimsoll check
  plimsoll check --prometheus-url http://localhost:9090 --database-url postgres://localhost/plimsoll --publish`,
		Args: noArguments,
	}
	// All of run's settings are taken, so that they can be checked as they are.
	loadSettings := withSettings(cmd, kubeconfigFlags, clusterFileFlags, prometheusFlags, adviceFlags, databaseFlags, jobFlags)
	var now clock
	now.addFlag(cmd.Flags())
	format := cmd.Flags().StringP("output", "o", "text", "the `format`: text or json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := loadSettings()
		if err != nil {
			return err
		}
		if *format != "text" && *format != "table" && *format != "json" { // PLIMSOLL_OUTPUT may be set for run
			return badUsage("--output is %q: choose text or json", *format)
		}
		if now.IsZero() {
			now.Time = time.Now().Truncate(time.Second)
		}
		report := check.Run(cmd.Context(), settings, now.UTC())
		if cmd.Context().Err() != nil {
			return context.Cause(cmd.Context())
		}
		if *format == "json" {
			encoder := json.NewEncoder(a.stdout)
			encoder.SetIndent("", "  ")
			err = encoder.Encode(report)
		} else {
			_, err = fmt.Fprint(a.stdout, report.Text())
		}
		if err == nil && !report.OK {
			return errors.New("a run would fail: mend what the check marks as failed")
		}
		return err
	}
	return cmd
}
