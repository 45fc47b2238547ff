package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/jobs"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/report"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain KIND/NAME",
		Short: "Tell how one workload's numbers came about",
		Long: `Explain advises on one workload as a run would, and tells the evidence in plain words.
It writes nothing to the cluster and stores no results.`,
		Example: `  plimsoll explain deployment/cart -n shop
  plimsoll explain deploy/cart --demo`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 || (len(args) == 2 && strings.Contains(args[0], "/")) {
				return fmt.Errorf("name one workload, as in %s deployment/cart -n shop", cmd.CommandPath())
			}
			return nil
		},
	}
	loadSettings := withSettings(cmd, kubeconfigFlags, clusterFileFlags, prometheusFlags, adviceFlags, databaseFlags)
	var now clock
	now.addFlag(cmd.Flags())
	demo := cmd.Flags().Bool("demo", false, "explain a workload of the sample cluster")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings()
		if err != nil {
			return err
		}
		target, err := report.ParseTarget(strings.Join(args, "/"))
		if err != nil {
			return err
		}
		explain := func(job jobs.Job) error {
			result, err := job.Explain(cmd.Context(), func(workloads []*cluster.Workload) (*cluster.Workload, error) {
				return report.Find(target, workloads, func(w *cluster.Workload) cluster.Key { return w.Key })
			})
			if err != nil {
				return err
			}
			return a.explain(result)
		}
		if *demo {
			if !cmd.Flags().Changed("cluster-name") {
				settings.Cluster.Name = sampleClusterName
			}
			return onSample(a.newJob(settings, now.Time), explain)
		}
		return explain(a.newJob(settings, now.Time))
	}
	return cmd
}

func (a *app) explain(result *advice.Result) error {
	var output report.Options
	output.FitTo(a.stdout)
	if err := report.Explain(a.stdout, result.Run, &result.Workloads[0], output); err != nil {
		return err
	}
	if result.Run.Status == advice.Partial {
		return errPartial
	}
	return nil
}
