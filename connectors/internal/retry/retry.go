// Package retry waits out a server that is restarting or cannot be reached.
package retry

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstWait   = 25 * time.Millisecond
	longestWait = 2 * time.Second
	remindEvery = 30 * time.Second
)

// Do calls attempt until it succeeds, gives an error that is not transient, or ctx ends. There is no
// other limit, so the wait is logged: at the first failure, and every 30 seconds. The work, as in
// "postgres: writing orders", and transient errors go into that log, so neither may hold a secret.
func Do(ctx context.Context, work string, transient func(error) bool, attempt func() error) error {
	var last error
	var logged time.Time
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = firstWait, longestWait
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = attempt(); err != nil && !transient(err) {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		if last = err; time.Since(logged) >= remindEvery {
			logged = time.Now()
			slog.WarnContext(ctx, "waiting for a server", "work", work, "error", err)
		}
	}))
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case last == nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w, while waiting for the server after: %w", context.Cause(ctx), last)
}
