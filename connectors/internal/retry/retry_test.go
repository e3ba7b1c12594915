package retry

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func isEOF(err error) bool { return errors.Is(err, io.EOF) }

func TestALongOutageIsWaitedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(20 * time.Minute)
		err := Do(t.Context(), "reading", isEOF, func() error {
			if time.Now().Before(back) {
				return io.EOF
			}
			return nil
		})
		if late := time.Since(back); err != nil || late > 2*longestWait {
			t.Errorf("got %v, %v after the server was back", err, late)
		}
	})
}

func TestALastingErrorIsNotRetried(t *testing.T) {
	calls := 0
	err := Do(t.Context(), "reading", isEOF, func() error { calls++; return io.ErrShortWrite })
	if !errors.Is(err, io.ErrShortWrite) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestAnEndedWaitSaysWhatItWasFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := Do(ctx, "reading", isEOF, func() error { return io.EOF })
		if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	})
}
