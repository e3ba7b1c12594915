package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"time"

	"gocloud.dev/gcerrors"

	"github.com/dfgen/dfgen/connectors/internal/retry"
)

// An attempt is given up after firstLimit and its bytes' time at slowRate, since a
// connection that is cut off may never say so. The next gets twice as long, up to a point.
const (
	firstLimit   = 20 * time.Second
	mostDoubling = 16
	slowRate     = 4 << 20 // bytes a second
)

// final marks an error that no retry would mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// persist makes a request that moves about size bytes, until it succeeds or fails for good.
func (b Bucket) persist(ctx context.Context, verb, key string, size int64, request func(context.Context) error) error {
	if b.bucket == nil {
		return errors.New("the bucket is nil; open one with gocloud.dev/blob")
	}
	limit := firstLimit + time.Duration(size/slowRate)*time.Second
	longest := mostDoubling * limit
	var late bool
	transient := func(err error) bool { return late || passing(err) }
	return retry.Do(ctx, fmt.Sprintf("blob: %s %q", verb, key), transient, func() error {
		attempt, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		err := request(attempt)
		if err == nil {
			return nil
		}
		if late = attempt.Err() != nil; late {
			limit = min(2*limit, longest)
		}
		return redacted{err}
	})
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

// Unwrap hides a connection's end, which a reader would take for the object's.
func (r redacted) Unwrap() error {
	if errors.Is(r.cause, io.EOF) {
		return nil
	}
	return r.cause
}

func (r redacted) Is(target error) bool {
	return target == fs.ErrNotExist && gcerrors.Code(r.cause) == gcerrors.NotFound
}
