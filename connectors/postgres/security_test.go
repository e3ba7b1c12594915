//go:build integration

package postgres_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

// with gives another pool, with a part of the URL replaced.
func (db database) with(old, replacement string) database {
	db.url = strings.Replace(db.url, old, replacement, 1)
	return db.through(nil)
}

func TestAWrongPasswordIsAnErrorThatHidesIt(t *testing.T) {
	wrong := shared(t, 0).with("not-for-logs", "s3cret")
	for _, err := range []error{move(t, wrong.orders(), new(collector)), publish(t, wrong.copies())} {
		if refused(t, err, "password authentication failed"); strings.Contains(err.Error(), "s3cret") {
			t.Error(err)
		}
	}
}

func TestTLSCarriesARunAndItsRefusalsAreNotWaitedOut(t *testing.T) {
	db := shared(t, 1000)
	wary := db.with("sslmode=disable", "sslmode=verify-full")
	refused(t, move(t, wary.orders(), new(collector)), "unknown authority")
	refused(t, publish(t, wary.copies()), "unknown authority")

	secure := db.with("sslmode=disable", "sslmode=verify-full&sslrootcert="+filepath.Join(services.Dir(t, "postgres"), "certificate.pem"))
	secure.holds("select ssl from pg_stat_ssl where pid = pg_backend_pid()")
	must(t, move(t, secure.orders(), secure.copies(), flow.Checkpoints(t.TempDir(), 10*time.Millisecond)))
	db.hasCopied(1000)
}
