package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"regexp"
	"time"

	"gocloud.dev/gcerrors"
)

const (
	// Patience is how long a request may go on failing before that is an error.
	Patience = 10 * time.Minute

	firstWait, longestWait = 10 * time.Millisecond, 2 * time.Second

	// An attempt is given up after firstLimit and its bytes' time at slowRate, since a
	// connection that is cut off may never say so. The next one gets twice as long.
	firstLimit = 20 * time.Second
	slowRate   = 1 << 20 // bytes a second
)

// final marks an error that is not the server's, which no retry would mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// retry makes a request that moves about size bytes, until it succeeds or fails for good.
func retry(ctx context.Context, size int64, request func(context.Context) error) error {
	limit := firstLimit + time.Duration(size/slowRate)*time.Second
	var failing time.Time
	var last error
	for wait := firstWait; ctx.Err() == nil; wait = min(2*wait, longestWait) {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err := request(attempt)
		late := attempt.Err() != nil
		cancel()
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			break
		}
		if last = (redacted{err}); late {
			limit *= 2
		} else if !passing(err) {
			return last
		}
		if failing.IsZero() {
			failing = time.Now()
		} else if time.Since(failing) > Patience {
			return fmt.Errorf("still failing after %v: %w", Patience, last)
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait/2 + rand.N(wait/2)):
		}
	}
	if last != nil {
		return fmt.Errorf("%w, while the server was failing: %s", ctx.Err(), last.Error())
	}
	return ctx.Err()
}

// passing tells whether another attempt might succeed. Drivers leave most failures
// of a network or a server unclassified, so it is the lasting ones that are listed.
func passing(err error) bool {
	switch gcerrors.Code(err) {
	case gcerrors.NotFound, gcerrors.AlreadyExists, gcerrors.InvalidArgument, gcerrors.Unimplemented,
		gcerrors.FailedPrecondition, gcerrors.PermissionDenied:
		return false
	}
	if is[final](err) || is[*tls.CertificateVerificationError](err) || is[*fs.PathError](err) {
		return false
	}
	// The S3 driver classifies few replies: not a wrong key, for one.
	if named, ok := errors.AsType[namedError](err); ok && named.ErrorCode() == "RequestTimeout" {
		return true // though its status is 400
	}
	if reply, ok := errors.AsType[statusError](err); ok {
		switch status := reply.HTTPStatusCode(); status {
		case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		case http.StatusNotImplemented:
			return false
		default:
			return status < 300 || status >= 500
		}
	}
	return true
}

type (
	statusError interface {
		error
		HTTPStatusCode() int
	}
	namedError interface {
		error
		ErrorCode() string
	}
)

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// redacted is a driver's error without the parts of a URL that can hold a password or a signature.
type redacted struct{ cause error }

var secretsInURL = regexp.MustCompile(`(://)(?:[^\s"/]*@)?([^\s"?]*)(?:\?[^\s"]*)?`)

func (r redacted) Error() string { return secretsInURL.ReplaceAllString(r.cause.Error(), "$1$2") }
func (r redacted) Unwrap() error { return r.cause }

func (r redacted) Is(target error) bool {
	return target == fs.ErrNotExist && gcerrors.Code(r.cause) == gcerrors.NotFound
}
