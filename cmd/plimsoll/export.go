package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/cluster/load"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/persistence/kube"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/report"
	"plimsoll.dev/plimsoll/report/export"
	"plimsoll.dev/plimsoll/report/words"
)

type exportFlags struct {
	dir, from, base string
	approved        bool
	filter          report.Filter
	now             clock
	export.Options
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [KIND/NAME...] --dir DIR",
		Short: "Write the advice as patches and a kustomization, for Git",
		Long: `Export writes one patch for each object that the advice changes, each new autoscaler, and a kustomization.
It reads the Recommendations, leaving out those that are rejected or snoozed, or with --from, a run's JSON.
It replaces an earlier export in the same folder, and touches no other file.`,
		Example: `  plimsoll export --approved --dir patches --summary
  plimsoll export deployment/cart -n shop --dir overlays/sized --base overlays/prod
  plimsoll demo -o json | plimsoll export --from - --dir patches`,
	}
	loadSettings := withSettings(cmd, kubeconfigFlags)
	var f exportFlags
	flags := cmd.Flags()
	flags.StringVar(&f.dir, "dir", "", "the `folder` to write to")
	flags.StringVar(&f.from, "from", "", "a `file` that run -o json printed, in place of the Recommendations; - for standard input")
	flags.BoolVar(&f.approved, "approved", false, "only advice whose present revision is approved")
	flags.StringVar(&f.base, "base", "", "write an overlay on this kustomization `folder`, in place of a Component")
	flags.BoolVar(&f.Reverse, "reverse", false, "also write the patches that undo the change, in reverse/")
	flags.BoolVar(&f.Helm, "helm", false, "also write Helm values for each workload, in helm/")
	flags.BoolVar(&f.Summary, "summary", false, "also write SUMMARY.md, for a pull request")
	f.filter.AddFlags(flags)
	f.now.addFlag(flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings()
		if err != nil {
			return err
		}
		if err := f.settle(); err != nil {
			return config.Invalid(err)
		}
		return a.export(cmd.Context(), settings.Cluster, f, args)
	}
	return cmd
}

func (f *exportFlags) settle() (err error) {
	switch {
	case f.dir == "":
		return badUsage("export needs a folder to write to: give --dir")
	case f.approved && f.from != "":
		return badUsage("decisions are on the Recommendations, not in a run's JSON: leave out --from or --approved")
	case f.base != "":
		if f.Base, err = export.BaseFrom(f.dir, f.base); err != nil {
			return err
		}
	}
	if f.now.IsZero() {
		f.now.Time = time.Now()
	}
	return f.filter.Validate()
}

// proposal is a workload's advice, and where its review stands.
type proposal struct {
	*advice.Workload
	state v1alpha1.ReviewState
	note  string
}

func (a *app) export(ctx context.Context, where config.Cluster, f exportFlags, names []string) error {
	read := func() ([]proposal, error) { return publishedProposals(ctx, where, f.now.Time) }
	if f.from != "" {
		read = func() ([]proposal, error) { return runProposals(f.from, where.Namespaces) }
	}
	proposals, err := read()
	if err == nil && len(names) > 0 {
		proposals, err = named(proposals, names)
	}
	if err != nil {
		return err
	}
	if len(proposals) == 0 && f.from == "" {
		a.tell("There is no Recommendation for a workload: check --context and -n, and that the job runs with --publish.")
	}
	var items []export.Item
	unapproved := 0
	for _, p := range proposals {
		item := export.ItemOf(p.Workload)
		item.Note = p.note
		switch decision := v1alpha1.Decision(p.state); {
		case item.Change.Empty() || !f.filter.Matches(p.Workload):
		case p.Partial:
			a.tell("Left out %s: its history was not read completely.", p.Key)
		case f.approved && decision != v1alpha1.Approved:
			unapproved++
		case decision == v1alpha1.Rejected || decision == v1alpha1.Snoozed:
			a.tell("Left out %s: its review says %s.", p.Key, decision)
		default:
			items = append(items, item)
		}
	}
	if unapproved > 0 {
		a.tell("Left out %s whose present revision is not approved.", words.Count(unapproved, "change"))
	}
	built, err := export.Build(items, f.Options)
	if err != nil {
		return err
	}
	changes, err := built.Write(f.dir)
	if err == nil {
		a.tellExport(built, changes, f.dir)
	}
	return err
}

func runProposals(path string, namespaces []string) (proposals []proposal, err error) {
	result, err := export.ReadRun(path)
	if err != nil {
		return nil, err
	}
	for i := range result.Workloads {
		if w := &result.Workloads[i]; len(namespaces) == 0 || slices.Contains(namespaces, w.Namespace) {
			proposals = append(proposals, proposal{Workload: w})
		}
	}
	if len(proposals) == 0 && len(namespaces) > 0 {
		return nil, fmt.Errorf("the run has no workload in %q: check -n", namespaces)
	}
	return proposals, nil
}

func publishedProposals(ctx context.Context, where config.Cluster, now time.Time) (proposals []proposal, err error) {
	connection, err := load.Connect(where.Kubeconfig, where.Context)
	if errors.Is(err, load.ErrNoCluster) {
		return nil, badUsage("no cluster is configured: set --kubeconfig or KUBECONFIG, or give --from a run's JSON")
	} else if err != nil {
		return nil, err
	}
	store, err := kube.New(connection.Config, connection.Namespace, where.Name)
	if err != nil {
		return nil, err
	}
	inventory, err := store.Read(ctx, where.Namespaces)
	if errors.Is(err, kube.ErrNoCRD) {
		return nil, fmt.Errorf("%w, or give --from a run's JSON", err)
	} else if err != nil {
		return nil, err
	}
	for _, object := range inventory.OnePerTarget() {
		if w := kube.Workload(object); w != nil {
			p := proposal{Workload: w, state: object.ReviewState(now)}
			if object.Holds(v1alpha1.Approved, now) {
				p.note = object.Spec.Review.Note
			}
			proposals = append(proposals, p)
		}
	}
	return proposals, nil
}

func named(proposals []proposal, names []string) (chosen []proposal, err error) {
	for _, name := range names {
		target, err := report.ParseTarget(name)
		if err != nil {
			return nil, err
		}
		p, err := report.Find(target, proposals, func(p proposal) cluster.Key { return p.Key })
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, p) {
			chosen = append(chosen, p)
		}
	}
	return chosen, nil
}

func (a *app) tellExport(built *export.Export, changes export.Changes, dir string) {
	for _, manual := range built.Manual {
		a.tell("Left out %s: %s.", manual.Key, manual.Why)
	}
	for _, name := range changes.Edited {
		a.tell("Left %s alone: it is from an earlier export, but has been edited or renamed.", name)
	}
	if changes.Superseded > 0 {
		a.tell("Removed or replaced %s of an earlier export. If those were applied from this folder, building it now undoes them: "+
			"give each batch its own --dir.", words.Count(changes.Superseded, "file"))
	}
	for _, item := range built.Patched {
		if item.CreatesAutoscaler() {
			a.tell("%s gets an autoscaler, so its manifest loses spec.replicas. To keep its pods, run before you apply: %s", item.Key, item.KeepPodsCommand())
		}
	}
	for _, file := range built.Files {
		fmt.Fprintln(a.stdout, words.Plain(filepath.Join(dir, file.Path)))
	}
	a.tell("Exported the changes to %s.", words.Count(len(built.Patched), "workload"))
}

// tell says something to the person who ran a command.
func (a *app) tell(format string, args ...any) {
	if message := words.Plain(fmt.Sprintf(format, args...)); a.logFormat == logJSON {
		a.log.Info(message)
	} else {
		fmt.Fprintln(a.stderr, message)
	}
}
