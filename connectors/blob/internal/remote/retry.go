package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"regexp"
	"slices"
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
	if is[final](err) || is[*tls.CertificateVerificationError](err) || errors.Is(err, http.ErrSchemeMismatch) || is[*fs.PathError](err) {
		return false
	}
	// The S3 driver classifies few replies: not a wrong key, for one.
	if named, ok := errors.AsType[namedError](err); ok && slices.Contains(brokenUploads, named.ErrorCode()) {
		return true
	}
	if reply, ok := errors.AsType[statusError](err); ok {
		switch status := reply.HTTPStatusCode(); status {
		case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		case http.StatusNotImplemented:
			return false
		default:
			return status < 300 || status >= 500
		}
		return true
	}
	// Its client gives a status, if only 0, for each request that it sends. Any other lacked a region,
	// an endpoint or credentials. Only the last can pass, and only if they come over a network.
	return !is[operationError](err) || is[net.Error](err)
}

// brokenUploads are S3's codes, with a status of 400 or 404, for an upload that must start again.
var brokenUploads = []string{"RequestTimeout", "IncompleteBody", "NoSuchUpload"}

type (
	operationError interface {
		error
		Operation() string
	}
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

// Redact takes those parts out of a text.
func Redact(text string) string { return secretsInURL.ReplaceAllString(text, "$1$2") }

func (r redacted) Error() string { return Redact(r.cause.Error()) }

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
