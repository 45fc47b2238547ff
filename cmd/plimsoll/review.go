package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster/load"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/persistence/kube"
	"plimsoll.dev/plimsoll/persistence/postgres"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

var decisions = map[string]v1alpha1.Decision{"approve": v1alpha1.Approved, "reject": v1alpha1.Rejected, "snooze": v1alpha1.Snoozed}

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review approve|reject|snooze NAME...",
		Short: "Record a decision on Recommendations",
		Long: `Records a decision on the present revision of the advice. It holds until the advice changes.
NAME is a Recommendation's name, a workload's KIND/NAME, or a workload's name where only one has it.`,
		Example: `  plimsoll review approve deployment/cart deployment/search -n shop --note "agreed in OPS-12"
  plimsoll review reject statefulset-db -n shop --note "sized for the year's end"
  plimsoll review snooze cart -n shop --until 14d`,
		ValidArgs: []string{"approve", "reject", "snooze"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 || decisions[args[0]] == "" {
				return fmt.Errorf("give approve, reject or snooze, and then one or more names: see %s --help", cmd.CommandPath())
			}
			return nil
		},
	}
	loadSettings := withSettings(cmd, kubeconfigFlags, databaseFlags)
	cmd.Flags().Lookup("namespace").Usage = "the Recommendations' `namespace` (default: the kubeconfig's)"
	var (
		review v1alpha1.Review
		until  string
		now    clock
	)
	cmd.Flags().StringVar(&review.Note, "note", "", "why, for whoever comes next")
	cmd.Flags().StringVar(&until, "until", "", "the end of a snooze: a `time` such as 2027-03-01 or 2027-03-01T09:00:00Z, or a duration such as 14d")
	cmd.Flags().StringVar(&review.Revision, "revision", "", "decide only if the advice is still this `revision`")
	now.addFlag(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings()
		if err != nil {
			return err
		}
		if now.IsZero() {
			now.Time = time.Now()
		}
		review.Decision = decisions[args[0]]
		if review.Until, err = snoozeEnd(review.Decision, until, now.Time); err != nil {
			return err
		}
		if review.Until != nil && !review.Until.After(now.Time) {
			a.log.Warn("the snooze ends in the past", "until", review.Until.Format(time.RFC3339))
		}
		return a.review(cmd.Context(), settings, args[1:], review)
	}
	return cmd
}

func snoozeEnd(decision v1alpha1.Decision, text string, now time.Time) (*metav1.Time, error) {
	if decision != v1alpha1.Snoozed {
		if text != "" {
			return nil, badUsage("only a snooze has an end: leave out --until")
		}
		return nil, nil
	}
	var length config.Duration
	if length.Set(text) == nil {
		return new(metav1.NewTime(now.Add(length.Std()).UTC())), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if end, err := time.Parse(layout, text); err == nil {
			return new(metav1.NewTime(end.UTC())), nil
		}
	}
	return nil, badUsage("a snooze needs an end: give --until a duration such as 14d, a date such as 2027-03-01, or an RFC 3339 time")
}

// review finds every object, and reaches the database, before it decides on any.
func (a *app) review(ctx context.Context, settings config.Settings, names []string, review v1alpha1.Review) error {
	store, objects, err := findRecommendations(ctx, settings.Cluster, names, review.Revision)
	if err != nil {
		return err
	}
	var db *postgres.DB
	if settings.Database.URL != "" {
		if db, err = postgres.Open(ctx, settings.Database); err != nil {
			return err
		}
		defer func() { _ = db.Close() }()
		if err := db.Migrate(ctx); err != nil {
			return err
		}
	}
	var failures []error
	recorded := 0
	for _, object := range objects {
		review.Revision = object.Status.Revision
		decided, err := store.Decide(ctx, object, review)
		if err == nil {
			recorded++
			_, _ = fmt.Fprintln(a.stdout, confirmation(decided))
			err = copyReview(ctx, db, settings.Cluster.Name, decided)
		}
		failures = append(failures, err)
	}
	if err = errors.Join(failures...); err != nil && recorded > 0 {
		return errors.Join(err, errPartial)
	}
	return err
}

func findRecommendations(ctx context.Context, where config.Cluster, names []string, revision string) (*kube.Store, []*v1alpha1.Recommendation, error) {
	if len(where.Namespaces) > 1 {
		return nil, nil, badUsage("a review is of one namespace's Recommendations: give -n once")
	}
	connection, err := load.Connect(where.Kubeconfig, where.Context)
	if errors.Is(err, load.ErrNoCluster) {
		return nil, nil, errors.New("decisions are kept in the cluster, and none is configured: set --kubeconfig or KUBECONFIG")
	} else if err != nil {
		return nil, nil, err
	}
	if len(where.Namespaces) == 0 {
		where.Namespaces = []string{connection.Namespace}
	}
	store, err := kube.New(connection.Config, connection.Namespace, where.Name)
	if err != nil {
		return nil, nil, err
	}
	inventory, err := store.Read(ctx, where.Namespaces)
	if err != nil {
		return nil, nil, err
	}
	var objects []*v1alpha1.Recommendation
	var problems []error
	for _, name := range names {
		switch object, err := inventory.Find(name); {
		case err != nil:
			problems = append(problems, fmt.Errorf("in namespace %s, %w", where.Namespaces[0], err))
		case object.Status.Revision == "":
			problems = append(problems, fmt.Errorf("%s has no change to decide on: leave it out", object.Name))
		case revision != "" && revision != object.Status.Revision:
			problems = append(problems, fmt.Errorf("the advice of %s is now revision %s: look at it again, and then decide", object.Name, object.Status.Revision))
		case !slices.Contains(objects, object):
			objects = append(objects, object)
		}
	}
	return store, objects, errors.Join(problems...)
}

func confirmation(decided *v1alpha1.Recommendation) string {
	review := decided.Spec.Review
	line := fmt.Sprintf("%s/%s: revision %s %s", decided.Namespace, decided.Name, review.Revision, strings.ToLower(string(review.Decision)))
	if review.Until != nil {
		line += " until " + review.Until.UTC().Format(time.RFC3339)
	}
	return printable(line)
}

// copyReview files a decision under the cluster whose job made the object. The database may be nil.
func copyReview(ctx context.Context, db *postgres.DB, clusterName string, decided *v1alpha1.Recommendation) error {
	review, ok := kube.ReviewOf(decided)
	if db == nil || !ok {
		return nil
	}
	if name, known := kube.ClusterName(decided); known {
		clusterName = name
	}
	if err := db.SaveReviews(ctx, clusterName, []advice.Review{review}); err != nil {
		return fmt.Errorf("the decision on %s stands, and the next run copies it to the database: %w", decided.Name, err)
	}
	return nil
}
