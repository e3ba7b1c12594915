package ops

import (
	"context"
	"errors"
	"time"
)

var errNilChannel = errors.New("the channel is nil, so it would block for ever")

// send and receive try the channel alone first, which is several times cheaper.
func send[T any](ctx context.Context, c chan<- T, value T) error {
	select {
	case c <- value:
		return nil
	default:
	}
	select {
	case c <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// receive reports false if the channel is closed or ctx has ended.
func receive[T any](ctx context.Context, c <-chan T) (value T, open bool) {
	select {
	case value, open = <-c:
		return value, open
	default:
	}
	select {
	case value, open = <-c:
	case <-ctx.Done():
	}
	return value, open
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
