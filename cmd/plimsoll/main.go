// Command plimsoll advises on requests, autoscalers and nodes, from a cluster's usage history.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // CRON_TZ must work where the system has no zone files
	"unicode"

	"plimsoll.dev/plimsoll/config"
)

// The exit codes.
const (
	exitComplete = 0
	exitFailed   = 1
	exitBadUsage = 2
	exitPartial  = 3
)

// errPartial ends a command whose result was printed, with its warnings.
var errPartial = errors.New("the result is partial: see the warnings")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	a := &app{stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.finish(a.rootCommand().ExecuteContext(ctx)))
}

// finish says what went wrong, and gives the exit code.
func (a *app) finish(err error) int {
	if err == nil {
		return exitComplete
	}
	if a.logFormat == logJSON && a.log != nil {
		a.log.Error(err.Error())
	} else {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			_, _ = fmt.Fprintln(a.stderr, "plimsoll:", printable(line))
		}
	}
	switch {
	case errors.Is(err, errPartial):
		return exitPartial
	case config.IsInvalid(err) || !a.started:
		return exitBadUsage
	}
	return exitFailed
}

// printable keeps what a server or a file said from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
