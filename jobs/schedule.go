package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// Repeat runs the job at once and then on its schedule, in UTC unless the line starts with CRON_TZ=, until ctx ends.
// A run that fails is logged, and the next one is tried, unless the settings are at fault.
func (j Job) Repeat(ctx context.Context, show func(*advice.Result) error) error {
	schedule, err := cron.ParseStandard(j.Settings.Schedule)
	if err != nil {
		return config.Invalid(fmt.Errorf("schedule: %w", err))
	}
	for {
		result, err := j.Run(ctx)
		switch {
		case config.IsInvalid(err):
			return err
		case err == nil:
			if err := show(result); err != nil {
				return err
			}
		case !errors.Is(err, ErrStopped):
			j.Log.Error("run failed", "cause", err)
		}
		// Counting from the end of this run skips the times that it overran, so runs never overlap.
		next := schedule.Next(time.Now().UTC())
		if ctx.Err() == nil {
			j.Log.Info("waiting", "next", next.Format(time.RFC3339))
		}
		select {
		case <-ctx.Done():
			j.Log.Info("stopped")
			return nil
		case <-time.After(time.Until(next)):
		}
	}
}
